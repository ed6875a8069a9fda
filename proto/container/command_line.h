// A JVM's command line, as a trace may keep it and as others may see it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace startrail {

// Puts *** for each value that looks like a password, a token or a key, by its name or its shape.
std::vector<std::string> MaskSecrets(std::vector<std::string> words);

// Where an argument file gave the main class, puts that among the words too, as otherwise the
// program's first argument would pass for it. `java_command` is the property sun.java.command.
void RestoreMain(std::vector<std::string>& words, std::string_view java_command);

// For outputs that are made for sharing: the launcher, the JVM's own flags and the main class or
// jar. It has no values of properties, options of agents or arguments of the program.
std::string ShareableCommandLine(const std::vector<std::string>& words);

// The main class, jar, module or source file; or, if the words do not tell, the launcher.
std::string MainOf(const std::vector<std::string>& words);

}  // namespace startrail
