<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri.prisec</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>prisec-mqtt</artifactId>
  <name>PRISEC over MQTT</name>
  <description>Carries envelopes and link requests over MQTT.</description>

  <properties>
    <android.check.skip>false</android.check.skip>
    <library.jars.skip>false</library.jars.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>prisec-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- Reads certificates and keys in PEM. -->
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.paho</groupId>
      <artifactId>org.eclipse.paho.client.mqttv3</artifactId>
    </dependency>
    <dependency>
      <!-- Only for MQTT 5. An app that speaks nothing else may exclude the library above. -->
      <groupId>org.eclipse.paho</groupId>
      <artifactId>org.eclipse.paho.mqttv5.client</artifactId>
      <optional>true</optional>
    </dependency>
  </dependencies>
</project>
