import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.process.Command;
import io.github.cudamaven.core.process.LocalProcessRunner;
import io.github.cudamaven.core.process.ProcessResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A generated Maven project with one native method, and the means to time commands in it. */
final class Sample {
  static final String VERSION = find("<version>(.*?)</version>", Disk.read(Path.of("pom.xml")));
  static final String PLUGIN =
      "<plugin><groupId>io.github.cudamaven</groupId><artifactId>cuda-maven-plugin</artifactId><version>"
          + VERSION
          + "</version><executions><execution><goals><goal>%s</goal></goals></execution></executions></plugin>";

  private static final String LOADER =
      "<dependencies><dependency><groupId>io.github.cudamaven</groupId><artifactId>cuda-loader</artifactId><version>"
          + VERSION
          + "</version></dependency></dependencies>";

  final Path root;
  final Map<String, String> environment = new HashMap<>(System.getenv());
  String output = "";

  private final Path cache;

  Sample(Path root, Path cache, String plugins) {
    this.root = root;
    this.cache = cache;
    environment.putAll(
        Map.of(
            "CCACHE_DIR",
            cache.toString(),
            "CCACHE_BASEDIR",
            root.toString(),
            "CCACHE_NOHASHDIR",
            "1"));
    write(
        "pom.xml",
        """
        <project><modelVersion>4.0.0</modelVersion><groupId>b</groupId><artifactId>x</artifactId><version>1</version>
          <properties><maven.compiler.release>17</maven.compiler.release><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
          %s<build><plugins>
            <plugin><artifactId>maven-clean-plugin</artifactId><version>3.5.0</version></plugin>
            <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
            <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
            <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.6.1</version></plugin>
            <plugin><artifactId>maven-jar-plugin</artifactId><version>3.5.1</version></plugin>
            %s
          </plugins></build></project>
        """
            .formatted(plugins.contains("cudamaven") ? LOADER : "", plugins));
    write("src/main/java/Lib.java", "public class Lib { static native int value(); }");
    editJni(0);
  }

  void editJni(int value) {
    write(
        "src/main/cuda/jni.cpp",
        "#include <jni.h>\n"
            + "extern \"C\" JNIEXPORT jint JNICALL Java_Lib_value(JNIEnv*, jclass) { return "
            + value
            + "; }");
  }

  Path write(String path, String text) {
    return Disk.write(root.resolve(path), text);
  }

  /** Returns the seconds that a whole Maven run takes. */
  double maven(String... arguments) {
    return maven(List.of("mvn"), arguments);
  }

  /** Runs mvnd with a daemon that serves this project alone. */
  void mvnd(String... arguments) {
    maven(List.of("mvnd", "-Dmvnd.daemonStorage=" + root + "-daemon"), arguments);
  }

  private double maven(List<String> program, String... arguments) {
    List<String> command = new ArrayList<>(program);
    command.addAll(List.of("--batch-mode", "-Dcuda.cacheDirectory=" + cache));
    command.addAll(List.of(arguments));
    return run(command.toArray(String[]::new));
  }

  double run(String... command) {
    long start = System.nanoTime();
    ProcessResult result =
        new LocalProcessRunner().run(new Command(List.of(command), root, environment));
    output = result.output();
    if (!result.succeeded()) {
      throw new IllegalStateException(output);
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** The first number that a command prints. */
  double figureOf(String... command) {
    run(command);
    return figure("([\\d.]+)");
  }

  /** A number in the last command's output. */
  double figure(String regex) {
    return Double.parseDouble(find(regex, output));
  }

  private static String find(String regex, String text) {
    Matcher matcher = Pattern.compile(regex).matcher(text);
    if (!matcher.find()) {
      throw new IllegalStateException("No " + regex + " in " + text);
    }
    return matcher.group(1);
  }

  static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }
}
