package dev.headpond.internal.link;

import java.util.function.Consumer;

/** Finds the masters, and notices when they change. I/O thread only. */
interface Discovery {

    /**
     * Starts another look, unless one is under way. Called five times a second.
     *
     * @param troubled whether a link is down or was redirected, which makes a change likely
     */
    void poll(boolean troubled);

    static Discovery of(IoThread io, Endpoint endpoint, Consumer<Layout> found, Consumer<Outage> failed) {
        String master = endpoint.sentinelMaster();
        return master == null
                ? new SeedDiscovery(io, endpoint, found, failed)
                : new SentinelDiscovery(io, endpoint, master, found, failed);
    }
}
