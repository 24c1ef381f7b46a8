package dev.headpond.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One client of a {@link FaultProxy}. Each direction has a reader and a writer with a bounded queue between them, so a
 * delay adds latency without limiting throughput, and a long hold pushes back on the sender.
 */
final class ProxiedConnection {
    private static final int CHUNK_BYTES = 16 * 1024;
    private static final int MAX_QUEUED_CHUNKS = 512;

    private interface Sink {
        void accept(byte[] bytes) throws IOException;
    }

    private static final class Chunk {
        final long arrived = System.nanoTime();
        /** Empty at the end of the stream. */
        final byte[] bytes;

        Chunk(byte[] bytes) {
            this.bytes = bytes;
        }
    }

    private final Socket client;
    private final Socket server = new Socket();
    private final AtomicReference<@Nullable String> doomedRequest;
    private final List<Thread> threads = new ArrayList<>();
    private volatile boolean blackHoled;
    private volatile boolean droppingReplies;
    private String requestTail = "";

    ProxiedConnection(Socket client, AtomicReference<@Nullable String> doomedRequest) {
        this.client = client;
        this.doomedRequest = doomedRequest;
    }

    synchronized void relayTo(int port, Valve requests, Valve replies) {
        try {
            server.connect(Loopback.address(port), 1000);
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
        } catch (IOException serverIsDown) {
            close();
            return;
        }
        relay(client, requests, this::forwardRequest);
        relay(server, replies, this::forwardReply);
    }

    void blackHole() {
        blackHoled = true;
    }

    boolean isBlackHoled() {
        return blackHoled;
    }

    boolean isClosed() {
        return server.isClosed();
    }

    synchronized void close() {
        Unchecked.run(client::close);
        Unchecked.run(server::close);
        threads.forEach(Thread::interrupt);
    }

    private void relay(Socket source, Valve valve, Sink sink) {
        BlockingQueue<Chunk> queue = new ArrayBlockingQueue<>(MAX_QUEUED_CHUNKS);
        threads.add(Daemons.start("proxy-reader", () -> {
            byte[] buffer = new byte[CHUNK_BYTES];
            int length;
            do {
                length = read(source, buffer);
                queue.put(new Chunk(Arrays.copyOf(buffer, length)));
            } while (length > 0);
        }));
        threads.add(Daemons.start("proxy-writer", () -> {
            Chunk chunk;
            do {
                chunk = queue.take();
                valve.pass(chunk.arrived);
                deliver(chunk, sink);
            } while (chunk.bytes.length > 0);
        }));
    }

    private static int read(Socket source, byte[] buffer) {
        try {
            return Math.max(0, source.getInputStream().read(buffer));
        } catch (IOException reset) {
            return 0;
        }
    }

    private void deliver(Chunk chunk, Sink sink) {
        try {
            if (!blackHoled) {
                sink.accept(chunk.bytes);
            }
        } catch (IOException receiverIsGone) {
            // What it sent before it went may still be on its way; the end of that stream closes the connection.
        }
    }

    private void forwardRequest(byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            server.shutdownOutput();
            return;
        }
        if (claimsDoom(bytes)) {
            droppingReplies = true;
        }
        server.getOutputStream().write(bytes);
    }

    private void forwardReply(byte[] bytes) throws IOException {
        if (bytes.length == 0) {
            close();
        } else if (droppingReplies) {
            // The server's side stays open until it has been sent the whole request.
            client.close();
        } else {
            client.getOutputStream().write(bytes);
        }
    }

    private boolean claimsDoom(byte[] request) {
        String doomed = doomedRequest.get();
        if (doomed == null) {
            requestTail = "";
            return false;
        }
        // One char per byte, and the previous chunk's tail in case the text was split between the two.
        String wanted = new String(doomed.getBytes(UTF_8), ISO_8859_1);
        String seen = requestTail + new String(request, ISO_8859_1);
        boolean found = seen.contains(wanted);
        requestTail = found ? "" : seen.substring(Math.max(0, seen.length() - wanted.length()));
        return found && doomedRequest.compareAndSet(doomed, null);
    }
}
