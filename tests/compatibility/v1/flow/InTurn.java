// Runs programs one after another on the main thread. An argument is MAIN-CLASS or MAIN-CLASS:ARGUMENT.
public class InTurn {
    public static void main(String[] args) throws Exception {
        for (String program : args) {
            String[] words = program.split(":");
            Object arguments = java.util.Arrays.copyOfRange(words, 1, words.length);
            Class.forName(words[0]).getMethod("main", String[].class).invoke(null, arguments);
        }
    }
}
