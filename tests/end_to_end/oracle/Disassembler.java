package oracle;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;

/** Asks javap what ASM hides: where an instruction is, and whether it is iload, iload_0 or wide. */
final class Disassembler {
  private static final Pattern INSTRUCTION =
      Pattern.compile("^ +(\\d+): ([a-z]\\w*)", Pattern.MULTILINE | Pattern.UNIX_LINES);

  private Disassembler() {}

  /** One entry per instruction, in the order of the files and of the methods in them. */
  static List<String> offsetsAndMnemonics(List<String> classFiles) {
    List<String> arguments = new ArrayList<>(List.of("-c", "-private"));
    arguments.addAll(classFiles);
    StringWriter listing = new StringWriter();
    PrintWriter out = new PrintWriter(listing);
    ToolProvider javap = ToolProvider.findFirst("javap").orElseThrow();
    if (javap.run(out, out, arguments.toArray(new String[0])) != 0) {
      throw new IllegalStateException("javap failed: " + listing);
    }
    List<String> instructions = new ArrayList<>();
    for (Matcher match = INSTRUCTION.matcher(listing.getBuffer()); match.find(); ) {
      instructions.add(match.group(1) + "\t" + match.group(2));
    }
    return instructions;
  }
}
