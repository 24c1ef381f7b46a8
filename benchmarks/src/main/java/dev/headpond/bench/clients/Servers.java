package dev.headpond.bench.clients;

/** The ports of a row's servers, on loopback. The MongoDB port is 0 in a row that needs none. */
public record Servers(int redisPort, int mongoPort) {
    static final String HOST = "127.0.0.1";

    String redisUri() {
        return "redis://" + HOST + ":" + redisPort;
    }

    public String mongoUri() {
        return "mongodb://" + HOST + ":" + mongoPort;
    }
}
