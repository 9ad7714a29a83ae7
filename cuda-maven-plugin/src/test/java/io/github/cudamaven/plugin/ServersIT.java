package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A library loads in real Tomcat, Spark and Spring Boot. */
@Tag("slow")
class ServersIT {
  private static final String JAVA = "timeout 300 java -Dcuda.loader.directory=$PWD/extracted ";
  private static final String JARS =
      "lib/target/lib.jar lib/target/lib-linux-x86_64-cpu.jar " + SmallProject.LOADER;

  @TempDir Path folder;

  private Maven builtWith(String server) {
    Maven maven = SmallProject.in(folder);
    Maven.inCopyOf(Path.of("src/test/resources/servers", server), folder.resolve(server));
    maven.edit("pom.xml", "<module>app<", "<module>" + server + "<");
    maven.succeeds("package");
    return maven;
  }

  /** The server logs to standard error. */
  private static List<String> output(Maven maven, String command) {
    return maven.shell(command + " 2> errors.log || { cat errors.log; exit 1; }").lines().toList();
  }

  @Test
  void aRedeployInTomcatRunsTheNewCodeWhetherOrNotTheWarIsUnpacked() {
    Maven maven = builtWith("tomcat");
    String war = "mkdir -p WEB-INF/lib; cp " + JARS + " WEB-INF/lib; jar cf %s.war WEB-INF";
    maven.shell(war.formatted("old"));
    maven.edit(SmallProject.SOURCE, "41", "42");
    maven.succeeds("package", "-pl", "lib");
    maven.shell(war.formatted("new"));
    for (boolean unpack : List.of(true, false)) {
      String host =
          "-Dunpack="
              + unpack
              + " -cp 'tomcat/target/classes:tomcat/target/dependency/*' tomcat.Host";
      assertThat(output(maven, JAVA + host + " old.war new.war old.war"))
          .containsExactly("41", "42", "41");
    }
  }

  @Test
  void aCancelledSparkTaskLoadsItForTheTasksThatFollow() {
    String host =
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED -cp"
            + " 'spark/target/classes:spark/target/dependency/*' spark.Host ";
    assertThat(output(builtWith("spark"), "SPARK_LOCAL_IP=127.0.0.1 " + JAVA + host + JARS))
        .containsExactly("41", "interrupted true", "41", "41");
  }

  @Test
  void aSpringBootJarLoadsItFromANestedJar() {
    Maven maven = builtWith("boot");
    for (int run = 0; run < 2; run++) {
      assertThat(output(maven, JAVA + "-jar boot/target/boot.jar")).endsWith("41");
    }
  }
}
