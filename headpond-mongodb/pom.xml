<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headpond</groupId>
    <artifactId>headpond-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headpond-mongodb</artifactId>
  <description>Keeps durable structures in MongoDB.</description>

  <dependencies>
    <dependency>
      <groupId>dev.headpond</groupId>
      <artifactId>headpond-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mongodb</groupId>
      <artifactId>mongodb-driver-sync</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.headpond</groupId>
      <artifactId>headpond-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
