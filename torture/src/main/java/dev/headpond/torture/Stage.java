package dev.headpond.torture;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import dev.headpond.testkit.FaultProxy;
import dev.headpond.testkit.MongoServer;
import dev.headpond.testkit.RedisServer;
import dev.headpond.torture.Topology.Deployment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The servers and nodes of one trial. */
final class Stage implements AutoCloseable {
    static final int NODES = 3;

    final MongoServer mongo = MongoServer.start();
    final MongoClient client = MongoClients.create(mongoUri());
    final Deployment redis;

    private final Settings settings;
    private final Path folder;
    private final List<FaultProxy> links = new ArrayList<>();
    private final List<NodeProcess> running = new ArrayList<>();
    private final List<NodeProcess> everStarted = new ArrayList<>();

    Stage(Settings settings, Path folder) {
        this.settings = settings;
        this.folder = folder;
        redis = settings.topology().start();
        for (int place = 0; place < NODES; place++) {
            if (redis.servers() instanceof RedisServer server) {
                links.add(FaultProxy.to(server.port()));
            }
            running.add(startNode(place));
        }
    }

    NodeProcess node(int place) {
        return running.get(place);
    }

    FaultProxy link(int place) {
        return links.get(place);
    }

    /** Kills a node and starts another in its place. */
    void replace(int place) {
        node(place).kill();
        running.set(place, startNode(place));
    }

    void tellAll(Node.Command command) {
        running.forEach(node -> node.insist(command));
    }

    /** Kills the nodes, and returns the calls of every node that ever ran. */
    List<Call> collectCalls() {
        running.forEach(NodeProcess::kill);
        return everStarted.stream().flatMap(node -> node.calls().stream()).toList();
    }

    @Override
    public void close() {
        running.forEach(NodeProcess::kill);
        links.forEach(FaultProxy::close);
        client.close();
        mongo.close();
        try {
            redis.servers().close();
        } catch (Exception e) {
            throw new IllegalStateException("Could not stop Redis", e);
        }
    }

    static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted", e);
        }
    }

    private NodeProcess startNode(int place) {
        String uri = links.isEmpty()
                ? redis.uri()
                : "redis://127.0.0.1:" + link(place).port();
        NodeProcess node = new NodeProcess(everStarted.size() + 1, settings, uri, mongoUri(), folder);
        everStarted.add(node);
        return node;
    }

    private String mongoUri() {
        // With the default pool of 100 for each node, a burst of loads swamps a MongoDB that has two cores to share.
        return mongo.uri() + "/?heartbeatFrequencyMS=500&maxPoolSize=12";
    }
}
