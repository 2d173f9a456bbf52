package io.dispatchery.task.shuffle.equality;

import java.util.List;
import java.util.Random;

/** Writes the source of a class whose {@code equals} is a random mix of comparisons, sensible or not. */
final class RandomEquals {
    private static final List<String> COMPARISONS = List.of(
            "i == o.i",
            "getI() == o.getI()",
            "i == o.j",
            "i == this.i",
            "i < o.i",
            "(i & 1) == (o.i & 1)",
            "Integer.compare(o.i, i) == 0",
            "Integer.compare(o.i, i) <= 0",
            "Integer.valueOf(j).equals(o.j)",
            "d == o.d",
            "Double.compare(d, o.d) == 0",
            "Double.doubleToLongBits(d) == Double.doubleToLongBits(o.d)",
            "java.util.Objects.equals(s, o.s)",
            "same(s, o.s)",
            "same(s, s)",
            "s == null",
            "o.s == null",
            "(s == null) == (o.s == null)",
            "(s != null && s.equalsIgnoreCase(o.s))",
            "(s == null ? o.s == null : s.equals(o.s))",
            "this == o",
            "i == 0");

    private final Random random;

    RandomEquals(long seed) {
        random = new Random(seed);
    }

    String source(String name) {
        StringBuilder body = new StringBuilder();
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            body.append(statement());
        }
        return """
                public class NAME {
                    int i, j; double d; String s;
                    public NAME(int n) {
                        i = n % 3; j = n / 3 % 2; d = n / 6 % 2; s = new String[] {null, "a", "A", "b"}[n / 12];
                    }
                    int getI() { return i; }
                    static boolean same(Object a, Object b) { return a == b || (a != null && a.equals(b)); }
                    boolean helper(NAME o) { return HELPER; }
                    public boolean equals(Object other) {
                        if (!(other instanceof NAME o)) return false;
                        boolean kept = true;
                        BODY
                        return kept && RESULT;
                    }
                }
                """.replace("NAME", name)
                .replace("HELPER", condition(2))
                .replace("BODY", body)
                .replace("RESULT", condition(1));
    }

    private String statement() {
        return switch (random.nextInt(12)) {
            case 0 -> "if (" + condition(1) + ") return " + condition(1) + ";";
            case 1 -> "kept = " + condition(2) + ";";
            case 2 -> "kept &= " + condition(1) + ";";
            case 3 -> "if (!helper(o)) return false;";
            case 4 -> "if (!o.helper(this)) return false;";
            case 5 -> "for (int n = 0; n < j; n++) if (!" + condition(1) + ") return false;";
            case 6 -> "if (" + condition(0) + ") o = this;";
            case 7 -> "switch (i) { case 0: case 1: break; default: kept = " + condition(0) + "; }";
            default -> "if (!" + condition(1) + ") return false;";
        };
    }

    private String condition(int depth) {
        return switch (depth == 0 ? 9 : random.nextInt(8)) {
            case 0, 1 -> "(" + condition(depth - 1) + " && " + condition(depth - 1) + ")";
            case 2 -> "(" + condition(depth - 1) + " || " + condition(depth - 1) + ")";
            case 3 -> "!" + condition(depth - 1);
            case 4 -> "(" + condition(0) + " ? " + condition(depth - 1) + " : " + condition(depth - 1) + ")";
            default -> "(" + COMPARISONS.get(random.nextInt(COMPARISONS.size())) + ")";
        };
    }
}
