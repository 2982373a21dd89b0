package io.sluice.client.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.OptionalInt;

/**
 * All that is printed goes through here, in UTF-8 and made {@linkplain Text#harmless harmless}. Results go to stdout,
 * and notes and progress to stderr.
 */
final class Terminal {
    private static final String ERASE_LINE = "\r\033[K";
    private static final int USUAL_WIDTH = 80;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    private boolean showsBar;

    synchronized void print(String line) {
        eraseBar();
        try {
            out.write((Text.harmless(line) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw Failure.ofStdout(e);
        }
    }

    void print(List<String> lines) {
        lines.forEach(this::print);
    }

    synchronized void note(String line) {
        eraseBar();
        err.println(Text.harmless(line));
    }

    /** A note that says whose it is, since it may stand among a command's own output. */
    void warn(String line) {
        note("sluice: " + line);
    }

    /** Shows a line that whatever is printed next replaces. It must not wrap, or it could not be erased. */
    synchronized void bar(String line, int width) {
        err.print(ERASE_LINE + Text.cut(Text.harmless(line), width - 1));
        showsBar = true;
    }

    private void eraseBar() {
        if (showsBar) {
            err.print(ERASE_LINE);
            showsBar = false;
        }
    }

    /** For bytes that must arrive as they are. */
    OutputStream rawOut() {
        return out;
    }

    static boolean stdoutIsTerminal() throws InterruptedException {
        try {
            return new ProcessBuilder("sh", "-c", "test -t 1")
                            .redirectOutput(Redirect.INHERIT)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException noShell) {
            return false;
        }
    }

    /** Empty unless stderr is a terminal that can erase a line. Java 17 cannot tell that by itself. */
    static OptionalInt widthOfStderr() {
        if ("dumb".equals(System.getenv("TERM"))) {
            return OptionalInt.empty();
        }
        try {
            Process stty = new ProcessBuilder("sh", "-c", "test -t 2 && stty size <&2")
                    .redirectError(Redirect.INHERIT)
                    .start();
            String[] size = new String(stty.getInputStream().readAllBytes(), US_ASCII)
                    .strip()
                    .split(" ", -1);
            return size.length != 2
                    ? OptionalInt.empty()
                    : OptionalInt.of(size[1].equals("0") ? USUAL_WIDTH : Integer.parseInt(size[1]));
        } catch (IOException noShell) {
            return OptionalInt.empty();
        }
    }
}
