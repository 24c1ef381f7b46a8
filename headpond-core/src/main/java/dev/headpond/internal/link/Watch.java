package dev.headpond.internal.link;

import java.util.concurrent.CompletableFuture;

/** Completes when its key may have changed since the watch was opened. It is shared by the key's readers. */
public final class Watch extends CompletableFuture<Void> {
    Watch() {}
}
