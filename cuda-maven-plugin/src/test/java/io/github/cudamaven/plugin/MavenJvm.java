package io.github.cudamaven.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Properties;

/**
 * The main class of a JVM that runs Maven again and again, in a quarter of the time that a new JVM
 * takes. Each run gets a new container, and loads its plugins anew.
 *
 * <p>A line of input has a log file, a folder and the arguments, with tabs between them. A line of
 * output has the exit status.
 */
final class MavenJvm {
  private MavenJvm() {}

  public static void main(String[] ignored) throws Exception {
    // This is how the mvn script starts Maven, so plugins see only what they see there.
    Class<?> type = Class.forName("org.codehaus.plexus.classworlds.launcher.Launcher");
    Object launcher = type.getConstructor().newInstance();
    try (InputStream layout = new FileInputStream(System.getProperty("classworlds.conf"))) {
      type.getMethod("configure", InputStream.class).invoke(launcher, layout);
    }
    Object world = type.getMethod("getWorld").invoke(launcher);
    Class<?> cli = (Class<?>) type.getMethod("getMainClass").invoke(launcher);
    Method doMain =
        cli.getMethod("doMain", String[].class, String.class, PrintStream.class, PrintStream.class);

    PrintStream answers = System.out;
    // What is printed between two runs must not pass for an answer.
    System.setOut(System.err);
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.setIn(InputStream.nullInputStream());
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split("\t");
      // Maven copies each -D into the system properties.
      Properties before = (Properties) System.getProperties().clone();
      System.setProperty("maven.multiModuleProjectDirectory", words[1]);
      Thread.currentThread().setContextClassLoader(cli.getClassLoader());
      Object maven = cli.getConstructor(world.getClass()).newInstance(world);
      Object status;
      try (PrintStream log = new PrintStream(words[0], UTF_8)) {
        status =
            doMain.invoke(maven, Arrays.copyOfRange(words, 2, words.length), words[1], log, log);
      }
      System.setProperties(before);
      answers.println(status);
    }
    System.exit(0);
  }
}
