package dev.headpond.cli.demo;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.Locale;

/** Tells what the demo is doing: with a live bar on a terminal, and elsewhere with a line for each tenth. */
final class Progress {
    private static final String ERASE_LINE = "\r\033[K";
    private static final int BAR_WIDTH = 20;

    private final PrintWriter out;
    private final boolean terminal;
    private final long start = System.nanoTime();
    private int percentShown;
    private boolean ended;

    Progress(PrintWriter out, boolean terminal) {
        this.out = out;
        this.terminal = terminal;
    }

    static Progress silent() {
        return new Progress(new PrintWriter(Writer.nullWriter()), false);
    }

    synchronized void say(String news) {
        show(news + System.lineSeparator());
    }

    synchronized void advance(double fraction, long reads, long writes) {
        int percent = (int) (fraction * 100);
        int step = terminal ? 1 : 10;
        if (percent / step <= percentShown / step) {
            return;
        }
        percentShown = percent;
        int filled = percent * BAR_WIDTH / 100;
        String bar = "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled);
        String line =
                String.format(Locale.ROOT, "[%s] %3d%%  %,d reads, %,d wallet writes", bar, percent, reads, writes);
        show(terminal ? line : line + System.lineSeparator());
    }

    /** Takes the bar away, and shows nothing more. */
    synchronized void end() {
        if (terminal && !ended) {
            out.print(ERASE_LINE);
            out.flush();
        }
        ended = true;
    }

    private void show(String text) {
        if (!ended) {
            out.printf(
                    Locale.ROOT, "%s%5.1fs  %s", terminal ? ERASE_LINE : "", (System.nanoTime() - start) / 1e9, text);
            out.flush();
        }
    }
}
