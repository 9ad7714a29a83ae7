package io.github.cudamaven.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two runs of Maven in one checkout. */
class TwoMavensIT {
  @TempDir Path folder;

  @Test
  void theSecondWaitsUntilTheFirstHasFinishedWithTheModule() {
    Maven maven = SmallProject.in(folder);
    // After the build goal, the first run waits until the second has said that it waits.
    maven.edit(
        "lib/pom.xml",
        "</plugins>",
        """
        <plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version>
        <executions><execution><phase>package</phase><goals><goal>exec</goal></goals></execution></executions>
        <configuration><executable>sh</executable><arguments><argument>../hold.sh</argument></arguments></configuration></plugin></plugins>\
        """);
    Disk.write(
        folder.resolve("hold.sh"),
        "[ -e ../built ] && exit; touch ../built\n"
            + "until grep -qs -e 'Waiting for' -e BUILD ../second.log; do sleep 0.1; done");
    maven.shell(
        """
        mvn package -pl lib -am -Dcuda.version=none > first.log & first=$!
        until [ -e built ] || ! kill -0 $first; do sleep 0.1; done
        mvn package -pl lib -am -Dcuda.version=none > second.log
        wait $first
        """);
    assertThat(Disk.read(folder.resolve("second.log")))
        .containsPattern("Waiting for process \\d+ of .*lib/target/cuda");
    assertThat(folder.resolve("lib/target/cuda/lock")).isEmptyFile();
  }
}
