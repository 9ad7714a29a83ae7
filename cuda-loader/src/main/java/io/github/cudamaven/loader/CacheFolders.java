package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The folders that libraries may be extracted to, and the check that nobody else can write there.
 */
final class CacheFolders {
  static final String PROPERTY = "cuda.loader.directory";

  private static final boolean POSIX = File.separatorChar == '/';
  private static final int WRITABLE_BY_OTHERS = 0022;
  private static final int STICKY = 01000;

  private CacheFolders() {}

  /** In order of preference. A folder that the user names is the only one. */
  static List<String> candidates() {
    String named = System.getProperty(PROPERTY, "").trim();
    if (!named.isEmpty()) {
      return Arrays.asList(named);
    }
    List<String> folders = new ArrayList<>();
    for (String folder :
        Arrays.asList(
            System.getenv(POSIX ? "XDG_CACHE_HOME" : "LOCALAPPDATA"),
            System.getProperty("user.home") + "/.cache",
            System.getProperty("java.io.tmpdir"))) {
      if (folder != null && new File(folder).isAbsolute()) {
        folders.add(folder);
      }
    }
    return folders;
  }

  /** Returns this user's own folder inside a candidate, creating it if need be. */
  static Path open(String candidate) throws IOException {
    if (!POSIX) {
      return Files.createDirectories(Paths.get(candidate, "cuda-loader")).toAbsolutePath();
    }
    int user = userId();
    Path folder = Paths.get(candidate, "cuda-loader-" + user);
    create(folder);
    Path real = folder.toRealPath();
    for (Path path = real; path != null; path = path.getParent()) {
      Map<String, Object> attributes = Files.readAttributes(path, "unix:uid,mode");
      int owner = (Integer) requireNonNull(attributes.get("uid"));
      int mode = (Integer) requireNonNull(attributes.get("mode"));
      // In a sticky folder such as /tmp, others can add entries but not replace ours.
      boolean guarded =
          (mode & WRITABLE_BY_OTHERS) == 0 || ((mode & STICKY) != 0 && !path.equals(real));
      if (!guarded || (owner != user && owner != 0)) {
        throw new IOException("another user can write to " + path);
      }
    }
    return real;
  }

  static void create(Path folder) throws IOException {
    if (Files.isDirectory(folder)) {
      return;
    }
    if (POSIX) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
  }

  private static int userId() throws IOException {
    File status = new File("/proc/self/status");
    if (!status.exists()) {
      Path own = Files.createTempFile("cuda-loader", "");
      try {
        return (Integer) Files.getAttribute(own, "unix:uid");
      } finally {
        Files.delete(own);
      }
    }
    // The owner of /proc/self is root in a JVM with file capabilities, so read the status instead.
    for (String line : Streams.text(status).split("\n")) {
      if (line.startsWith("Uid:")) {
        return Integer.parseUnsignedInt(line.split("\t")[2]);
      }
    }
    throw new IOException("/proc/self/status names no user");
  }
}
