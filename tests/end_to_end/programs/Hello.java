// Four instructions run: getstatic, ldc, invokevirtual and return.
public class Hello {
    public static void main(String[] args) {
        System.out.println("Hello, World");
    }
}
