package dev.headpond.cli.demo;

import java.util.List;
import java.util.UUID;

/** What one run calls its things, so that on the user's servers it touches nothing but its own. */
record Names(String namespace) {

    static Names random() {
        return new Names("headpond_demo_" + UUID.randomUUID().toString().substring(0, 8));
    }

    String prices() {
        return namespace + "_prices";
    }

    String wallets() {
        return namespace + "_wallets";
    }

    List<String> tables() {
        return List.of(prices(), prices() + "_headpond", wallets(), wallets() + "_headpond");
    }
}
