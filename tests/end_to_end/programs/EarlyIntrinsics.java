// Each charAt reaches StringLatin1.charAt and its index check once, and each equals StringLatin1.equals once.
public class EarlyIntrinsics {
    public static void main(String[] args) {
        String text = "abcdefgh", same = new String(text.toCharArray());
        int sum = 0;
        for (int i = 0; i < 100_000; i++) sum += text.charAt(i & 7) + (text.equals(same) ? 1 : 0);
        System.out.println(sum);
    }
}
