<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>org.example</groupId>
  <artifactId>app</artifactId>
  <version>1</version>
  <description>An application that knows PRISEC only by its installed artifacts. See .ci/embedding.</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>prisec-mqtt</artifactId>
      <version>${prisec.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ubipri.prisec</groupId>
      <artifactId>prisec-coap</artifactId>
      <version>${prisec.version}</version>
    </dependency>
  </dependencies>

  <repositories>
    <repository>
      <id>central</id>
      <url>https://repo.maven.apache.org/maven2</url>
    </repository>
    <repository>
      <!-- For Android's tools. -->
      <id>google</id>
      <url>https://maven.google.com</url>
    </repository>
  </repositories>

  <build>
    <finalName>app</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
              <goal>copy</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <artifactItems>
            <artifactItem>
              <groupId>com.android.tools</groupId>
              <artifactId>r8</artifactId>
              <version>9.5.29</version>
              <outputDirectory>tools</outputDirectory>
              <destFileName>r8.jar</destFileName>
            </artifactItem>
          </artifactItems>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
