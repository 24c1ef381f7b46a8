package dev.headpond.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import org.bson.Document;
import org.junit.jupiter.api.Test;

class MongoServerTest {
    @Test
    void keepsItsDataAcrossARestart() {
        try (MongoServer mongo = MongoServer.start();
                MongoClient client = MongoClients.create(mongo.uri())) {
            var rows = client.getDatabase("test").getCollection("rows");
            rows.insertOne(new Document());
            mongo.pause();
            mongo.restart();
            assertThat(rows.countDocuments()).isEqualTo(1);
        }
    }
}
