<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>it</groupId>
  <artifactId>forked</artifactId>
  <version>1.0.0</version>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <cuda-maven.version>@project.version@</cuda-maven.version>
    <cuda.version>none</cuda.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.cudamaven</groupId>
      <artifactId>cuda-loader</artifactId>
      <version>${cuda-maven.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.cudamaven</groupId>
        <artifactId>cuda-maven-plugin</artifactId>
        <version>${cuda-maven.version}</version>
        <executions><execution><goals><goal>build</goal><goal>assemble</goal></goals></execution></executions>
      </plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
      <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
      <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.11.0</version></plugin>
      <plugin><artifactId>maven-install-plugin</artifactId><version>3.2.0</version></plugin>
    </plugins>
  </build>
</project>
