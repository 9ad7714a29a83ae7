package io.github.cudamaven.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** One variant's jar, written as docs/formats.md describes it. */
final class NativesJar {
  final Path file;
  final Map<String, String> manifest = new TreeMap<>();

  /** Where its files are in the jar. */
  String filesFolder;

  /** A tool that repacks a jar may leave out the entries for folders. */
  boolean listsFolders = true;

  private final String variantFolder;
  private final Map<String, Path> files = new TreeMap<>();

  NativesJar(Path folder, String artifactId, String variant) {
    file = folder.resolve(artifactId + "-1.0-" + variant + ".jar");
    variantFolder = "META-INF/cuda/g/" + artifactId + "/" + variant + "/";
    filesFolder = variantFolder;
    manifest.putAll(
        Map.of(
            "format",
            "1",
            "groupId",
            "g",
            "artifactId",
            artifactId,
            "variant",
            variant,
            "classifier",
            variant,
            "buildType",
            "release",
            "sourceDigest",
            Application.DIGEST));
  }

  /** Adds a library that the loader can be asked for, such as x for libx-1.so. */
  NativesJar library(Path library) throws IOException {
    return shared("library", library);
  }

  /** Adds a library that only the module's other libraries bind to. */
  NativesJar internal(Path library) throws IOException {
    return library(library).with("internal", "true");
  }

  NativesJar bundled(Path library) throws IOException {
    return shared("dependency", library);
  }

  NativesJar resource(Path file) throws IOException {
    return add("resource", file.getFileName().toString(), file);
  }

  /** Puts the next files into a folder below that of the earlier ones. */
  NativesJar below(String folder) {
    filesFolder += folder;
    return this;
  }

  NativesJar kernel(String name, Path kernel) throws IOException {
    manifest.put("architectures", "sm_80");
    return add("kernel", name, kernel).with("architectures", "sm_80");
  }

  /** Sets a field of the file that was added last. */
  NativesJar with(String key, String value) {
    manifest.put("file." + (files.size() - 1) + "." + key, value);
    return this;
  }

  /** Records one of NVIDIA's libraries that the last file was linked against. */
  NativesJar linked(String name, String version, String symbol) {
    return with("linked", name)
        .with("linkedVersion." + name, version)
        .with("linkedSymbols." + name, symbol);
  }

  private NativesJar shared(String kind, Path library) throws IOException {
    String needs =
        Pattern.compile("\\(NEEDED\\).*\\[(.*)]")
            .matcher(Tools.exec("readelf", "-d", library))
            .results()
            .map(match -> match.group(1))
            .collect(joining(","));
    add(kind, library.getFileName().toString().replaceAll("^lib|[-.].*", ""), library);
    return needs.isEmpty() ? this : with("needs", needs);
  }

  private NativesJar add(String kind, String name, Path content) throws IOException {
    byte[] bytes = Files.readAllBytes(content);
    CRC32 crc = new CRC32();
    crc.update(bytes);
    files.put(filesFolder + content.getFileName(), content);
    return with("kind", kind)
        .with("name", name)
        .with("path", filesFolder + content.getFileName())
        .with("fileName", content.getFileName().toString())
        .with("size", Integer.toString(bytes.length))
        .with("sha256", sha256(bytes))
        .with("crc32", Long.toHexString(crc.getValue()));
  }

  private static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  String manifestText() {
    return manifest.entrySet().stream().map(field -> field + "\n").collect(joining());
  }

  void write() throws IOException {
    write(manifestText());
  }

  void write(String manifestText) throws IOException {
    Set<String> folders = new TreeSet<>();
    for (Path path = Path.of(variantFolder);
        listsFolders && path != null;
        path = path.getParent()) {
      folders.add(path + "/");
    }
    try (ZipOutputStream zip = open(file)) {
      for (String folder : folders) {
        zip.putNextEntry(new ZipEntry(folder));
      }
      zip.putNextEntry(new ZipEntry(variantFolder + "manifest.properties"));
      zip.write(manifestText.getBytes(UTF_8));
      for (Map.Entry<String, Path> entry : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        Files.copy(entry.getValue(), zip);
      }
    }
  }

  /** Packs libraries as org.bytedeco's cuda-redist jars have them. */
  static Path redist(Path jar, String version, Path... libraries) throws IOException {
    try (ZipOutputStream zip = open(jar)) {
      zip.putNextEntry(new ZipEntry("META-INF/maven/org.bytedeco/cuda-redist/pom.properties"));
      zip.write(("version=" + version + "\n").getBytes(UTF_8));
      for (Path library : libraries) {
        zip.putNextEntry(new ZipEntry("org/bytedeco/cuda/linux-x86_64/" + library.getFileName()));
        Files.copy(library, zip);
      }
    }
    return jar;
  }

  private static ZipOutputStream open(Path jar) throws IOException {
    ZipOutputStream zip =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(jar), 1 << 16));
    zip.setLevel(0);
    return zip;
  }
}
