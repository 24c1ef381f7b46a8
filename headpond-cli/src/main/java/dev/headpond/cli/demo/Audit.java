package dev.headpond.cli.demo;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Map;

/** The verdict on a run. Its components, in snake case, are the fields of {@code --json}. */
record Audit(
        int requests,
        List<String> faults,
        @JsonUnwrapped ReadAudit reads,
        @JsonUnwrapped WalletAudit wallets) {

    static Audit of(int requests, List<String> faults, Journal journal, Map<Long, Wallet> stored) {
        return new Audit(requests, faults, ReadAudit.of(journal), WalletAudit.of(journal.deposits(), stored));
    }

    @JsonProperty
    boolean guaranteesHeld() {
        return reads.held() && wallets.held();
    }
}
