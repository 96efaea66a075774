<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.ubipri.prisec</groupId>
    <artifactId>prisec-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>prisec-test</artifactId>
  <name>PRISEC for tests</name>
  <description>Runs a real gateway inside an application's tests.</description>

  <properties>
    <library.jars.skip>false</library.jars.skip>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
    <gateway.jars>${project.build.outputDirectory}/org/ubipri/prisec/test/gateway</gateway.jars>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- The gateway in this jar must have the versions that it is tested with. -->
      <dependency>
        <groupId>org.ubipri.prisec</groupId>
        <artifactId>prisec-gateway</artifactId>
        <version>${project.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>prisec-mqtt</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- It and its libraries go into the jar as files, and so stay off the application's class path. -->
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>prisec-gateway</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-test</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>gateway</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>copy-dependencies</goal>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${gateway.jars}</outputDirectory>
              <outputFile>${gateway.jars}/class-path</outputFile>
              <prefix>gateway</prefix>
              <fileSeparator>/</fileSeparator>
              <pathSeparator>,</pathSeparator>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- Nearly all of it is compressed already. -->
            <compress>false</compress>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
