package io.github.cudamaven.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.ProcessResult;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** The {@link MavenJvm}s that no test is using. Each ends when this JVM does, with its input. */
final class MavenJvms {
  private static final Map<List<Path>, Deque<Process>> IDLE = new ConcurrentHashMap<>();

  private MavenJvms() {}

  static ProcessResult run(Maven maven, List<String> arguments) throws IOException {
    Deque<Process> idle =
        IDLE.computeIfAbsent(
            List.of(maven.home, maven.javaHome), homes -> new ConcurrentLinkedDeque<>());
    Process jvm = idle.poll();
    if (jvm == null) {
      jvm = start(maven);
    }

    Path log = Files.createTempFile("maven", ".log");
    jvm.outputWriter(UTF_8)
        .append(log + "\t" + maven.folder + "\t" + String.join("\t", arguments) + "\n")
        .flush();
    String status = jvm.inputReader(UTF_8).readLine();
    String output = Disk.read(log);
    Files.delete(log);
    assertThat(status).as("Maven's JVM has ended, after:%n%s", output).isNotNull();
    idle.push(jvm);
    return new ProcessResult(Integer.parseInt(status), output);
  }

  private static Process start(Maven maven) throws IOException {
    List<String> command = new ArrayList<>(List.of(maven.javaHome + "/bin/java"));
    command.addAll(Maven.JVM_OPTIONS);
    command.addAll(
        List.of(
            "-Xmx1g",
            "-Dmaven.home=" + maven.home,
            "-Dclassworlds.conf=" + maven.home + "/bin/m2.conf",
            "-cp",
            maven.home + "/boot/*:" + Path.of("target/test-classes").toAbsolutePath(),
            MavenJvm.class.getName()));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(Disk.folder(Path.of("target/it-jvms")).toFile())
            .redirectError(ProcessBuilder.Redirect.appendTo(new File("target/it-jvms/errors.log")));
    builder.environment().putAll(maven.variables());
    return builder.start();
  }
}
