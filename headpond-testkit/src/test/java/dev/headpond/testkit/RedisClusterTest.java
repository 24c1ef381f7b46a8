package dev.headpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class RedisClusterTest {
    @Test
    void migratesASlotInStepsAndFailsOver() {
        try (RedisCluster cluster = RedisCluster.start(3, 1)) {
            int slot = cluster.slotOf("a");
            RedisServer source = cluster.masterOf(slot);
            RedisServer target = cluster.masterOf(0);
            source.call("MSET", "{a}1", "1", "{a}2", "2");

            SlotMigration migration = cluster.beginMigration(slot, target);
            assertThat(migration.moveKeys(1)).isEqualTo(1);
            assertThatThrownBy(() -> source.call("MGET", "{a}1", "{a}2")).hasMessageMatching("(TRYAGAIN|ASK).*");
            migration.finish();
            cluster.awaitHealthy();
            assertThat(cluster.masterOf(slot)).isSameAs(target);

            cluster.failover(target);
            RedisServer heir = cluster.masterOf(slot);
            assertThat(heir).isNotSameAs(target);

            heir.kill();
            cluster.awaitHealthy();
            heir.restart();
            cluster.awaitHealthy();
            assertThat(cluster.replicasOf(target)).containsExactly(heir);
            assertThat(target.call("EXISTS", "{a}1", "{a}2")).isEqualTo(2L);
        }
    }
}
