<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.cudamaven</groupId>
    <artifactId>cuda-maven-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cuda-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <name>CUDA Maven Plugin</name>
  <description>Builds CUDA libraries and kernels into native jars that are what their label says.</description>

  <prerequisites><maven>3.8.7</maven></prerequisites>

  <properties>
    <mavenApi.version>3.9.16</mavenApi.version>
    <pluginTools.version>3.16.0</pluginTools.version>
    <!-- The Maven and the JDK that the integration tests run. -->
    <it.maven>${maven.home}</it.maven>
    <it.java>${java.home}</it.java>
    <it.repository>${project.build.directory}/it-repository</it.repository>
    <!-- true gives each run of Maven a new JVM. -->
    <it.startsMvn>false</it.startsMvn>
    <!-- Many of these tests share the local repository with the others of their class. -->
    <test.methods>same_thread</test.methods>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.cudamaven</groupId>
      <artifactId>cuda-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-plugin-api</artifactId>
      <version>${mavenApi.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>${mavenApi.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${pluginTools.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.github.cudamaven</groupId>
      <artifactId>cuda-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${pluginTools.version}</version>
        <configuration>
          <goalPrefix>cuda</goalPrefix>
          <helpPackageName>io.github.cudamaven.plugin</helpPackageName>
        </configuration>
        <executions><execution><id>help</id><goals><goal>helpmojo</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <localRepositoryPath>${it.repository}</localRepositoryPath>
        </configuration>
        <executions>
          <!-- It only fills the repository. InvokerProjectsIT builds src/it, beside the other tests. -->
          <execution><goals><goal>install</goal></goals></execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <it.maven>${it.maven}</it.maven>
            <it.java>${it.java}</it.java>
            <it.repository>${it.repository}</it.repository>
            <it.outerRepository>${settings.localRepository}</it.outerRepository>
            <it.startsMvn>${it.startsMvn}</it.startsMvn>
            <it.version>${project.version}</it.version>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution><goals><goal>integration-test</goal><goal>verify</goal></goals></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
