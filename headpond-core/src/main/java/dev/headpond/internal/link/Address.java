package dev.headpond.internal.link;

/** Where a server listens. */
record Address(String host, int port) {

    /** Servers leave the host out when it is the one that was asked, or that they do not know. */
    Address announced(String otherHost, int otherPort) {
        return new Address(otherHost.isEmpty() || otherHost.equals("null") ? host : otherHost, otherPort);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
