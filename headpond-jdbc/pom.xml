<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.headpond</groupId>
    <artifactId>headpond-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>headpond-jdbc</artifactId>
  <description>Keeps durable structures in a SQL database.</description>

  <dependencies>
    <dependency>
      <groupId>dev.headpond</groupId>
      <artifactId>headpond-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.headpond</groupId>
      <artifactId>headpond-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
