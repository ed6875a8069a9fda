// A tracer must name instructions as the class file has them: iload_0, iload and wide iload differ.
// The switches check that offsets are the original ones, padding included.
public class WideForms {
    static int wide(int first) {
        long a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17,
                a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32,
                a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47,
                a48, a49, a50, a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62,
                a63, a64, a65, a66, a67, a68, a69, a70, a71, a72, a73, a74, a75, a76, a77,
                a78, a79, a80, a81, a82, a83, a84, a85, a86, a87, a88, a89, a90, a91, a92,
                a93, a94, a95, a96, a97, a98, a99, a100, a101, a102, a103, a104, a105, a106,
                a107, a108, a109, a110, a111, a112, a113, a114, a115, a116, a117, a118,
                a119, a120, a121, a122, a123, a124, a125, a126;
        int near = first;  // slot 255
        int far = near;  // slot 256
        far++;
        near += 1000;
        return far + near;
    }

    static int switches(int n) {
        switch (n) { case 0: n += 2; break; case 1: n += 3; break; case 2: return 0; default: }
        switch (n) { case -100: return 1; case 3: return 2; case 100_000: return 3; default: }
        return n;
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 5; i++) sum += wide(i) + switches(i);
        System.out.println(sum);
    }
}
