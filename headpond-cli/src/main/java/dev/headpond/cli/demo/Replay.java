package dev.headpond.cli.demo;

import dev.headpond.cli.demo.Message.Visit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Deals a workload's requests out to the living nodes, evenly over the length of the run. If they cannot keep up, the
 * run gets some overtime and then leaves the rest out.
 */
final class Replay {
    private static final Duration OVERTIME = Duration.ofSeconds(25);
    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final int TICK_MILLIS = 2;

    private final Workload workload;
    private final Duration length;
    private final List<Node> nodes;
    private final Journal journal;
    private final Progress progress;
    private int next;
    private double reached;
    private long spareNanos;

    Replay(Workload workload, Duration length, List<Node> nodes, Journal journal, Progress progress) {
        this.workload = workload;
        this.length = length;
        this.nodes = new ArrayList<>(nodes);
        this.journal = journal;
        this.progress = progress;
    }

    /** Carries on until this fraction of the run is over. */
    void runTo(double fraction) throws InterruptedException {
        double share = fraction - reached;
        double planned = share * length.toNanos();
        double allowed = planned + share * OVERTIME.toNanos() + spareNanos;
        int first = next;
        int count = (int) (fraction * workload.size()) - first;
        long start = System.nanoTime();
        for (double done = 0; done < 1; ) {
            tick();
            long elapsed = System.nanoTime() - start;
            double due = Math.min(1, elapsed / planned);
            dealUpTo(first + (int) (due * count));
            double dealt = next == first + (int) (due * count) ? due : (next - first) / (double) count;
            done = Math.min(1, Math.max(dealt, elapsed / allowed));
            spareNanos = Math.max(0, (long) allowed - elapsed);
            progress.advance(reached + done * share, journal.reads().size(), journal.acknowledged());
        }
        reached = fraction;
    }

    /** Kills the node, and sends the shoppers that it left waiting to another. */
    void kill(Node victim) {
        nodes.remove(victim);
        nodes.get(0).visit(victim.kill());
    }

    void awaitNodes(String goal, Predicate<Node> reachedGoal) throws InterruptedException {
        long start = System.nanoTime();
        for (Node node : nodes) {
            while (!reachedGoal.test(node)) {
                if (System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw new DemoException("Node %d did not %s within %d s; --verbose shows its log"
                            .formatted(node.number(), goal, PATIENCE.toSeconds()));
                }
                tick();
            }
        }
    }

    private void dealUpTo(int end) {
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            int count = Math.min(node.room(), (end - next) / (nodes.size() - i));
            node.visit(IntStream.range(next, next + count)
                    .mapToObj(request -> new Visit(request, workload.product(request)))
                    .toList());
            next += count;
        }
        Collections.rotate(nodes, 1); // The odd request goes to each in turn.
    }

    private void tick() throws InterruptedException {
        Thread.sleep(TICK_MILLIS);
        nodes.forEach(Node::poll);
    }
}
