package dev.headpond.cli.demo;

import dev.headpond.cli.demo.Message.Deposit;
import dev.headpond.cli.demo.Message.Outcome;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Checks every deposit against the wallets in the database. An acknowledged one must be there, a refused one must not,
 * one of unknown outcome may be, and none may be there twice.
 *
 * @param writesUnexpected copies that nothing accounts for: doubled, refused, never made, or in the wrong wallet
 */
record WalletAudit(
        long writesAcknowledged,
        long writesFound,
        long writesLost,
        long writesRefused,
        long writesUnknown,
        long writesUnexpected) {

    static WalletAudit of(Collection<Deposit> deposits, Map<Long, Wallet> stored) {
        List<Deposit> acknowledged = with(Outcome.ACKNOWLEDGED, deposits);
        List<Deposit> unknown = with(Outcome.UNKNOWN, deposits);
        long found = countStored(acknowledged, stored);
        long copies = stored.values().stream()
                .mapToLong(wallet -> wallet.deposits().size())
                .sum();
        return new WalletAudit(
                acknowledged.size(),
                found,
                acknowledged.size() - found,
                with(Outcome.REFUSED, deposits).size(),
                unknown.size(),
                copies - found - countStored(unknown, stored));
    }

    /** Counts one node's acknowledged deposits that are not stored. */
    static long missing(int node, Collection<Deposit> deposits, Map<Long, Wallet> stored) {
        return of(deposits.stream().filter(deposit -> deposit.node() == node).toList(), stored)
                .writesLost();
    }

    boolean held() {
        return writesLost == 0 && writesUnexpected == 0;
    }

    private static List<Deposit> with(Outcome outcome, Collection<Deposit> deposits) {
        return deposits.stream().filter(deposit -> deposit.outcome() == outcome).toList();
    }

    private static long countStored(List<Deposit> deposits, Map<Long, Wallet> stored) {
        return deposits.stream()
                .filter(deposit -> {
                    Wallet wallet = stored.get(deposit.wallet());
                    return wallet != null && wallet.deposits().contains(deposit.id());
                })
                .count();
    }
}
