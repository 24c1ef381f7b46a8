package dev.headpond.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PermitsTest {

    @Test
    void waitersAreServedInOrderAndOneThatLeftTakesNothing() {
        Permits permits = new Permits(2);
        assertThat(permits.tryAcquire(5)).isTrue();
        CompletableFuture<Void> left = permits.acquire(2);
        CompletableFuture<Void> first = permits.acquire(2);
        CompletableFuture<Void> second = permits.acquire(1);
        left.cancel(false);

        permits.release(5);
        assertThat(first).isCompleted();
        assertThat(second).isNotDone();
        assertThat(permits.tryAcquire(1)).isFalse();

        permits.release(2);
        assertThat(second).isCompleted();
        permits.release(1);
        assertThat(permits.isIdle()).isTrue();
    }

    @Test
    void aLongChainOfWaitersDoesNotOverflowTheStack() {
        Permits permits = new Permits(1);
        permits.force(1);
        List<CompletableFuture<Void>> chain = Stream.generate(
                        () -> permits.acquire(1).thenRun(() -> permits.release(1)))
                .limit(100_000)
                .toList();

        permits.release(1);

        assertThat(chain).allMatch(link -> link.isDone() && !link.isCompletedExceptionally());
    }
}
