package io.github.cudamaven.loader;

import static java.util.Objects.requireNonNull;

import io.github.cudamaven.loader.internal.Nullable;
import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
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
  static final String ADVICE =
      "Set -D"
          + PROPERTY
          + " to a folder of your own, with free space, on a file system without noexec. In a pod,"
          + " mount an emptyDir.";

  private static final boolean POSIX = File.separatorChar == '/';
  private static final int WRITABLE_BY_GROUP = 0020;
  private static final int WRITABLE_BY_ALL = 0002;
  private static final int STICKY = 01000;

  private static volatile @Nullable Integer knownUser;

  private CacheFolders() {}

  private static String named() {
    return System.getProperty(PROPERTY, "").trim();
  }

  /** In order of preference. A folder that the user names is the only one. */
  static List<String> candidates() {
    if (!named().isEmpty()) {
      return Arrays.asList(named());
    }
    List<String> folders = new ArrayList<>();
    for (String folder :
        Arrays.asList(
            System.getenv(POSIX ? "XDG_CACHE_HOME" : "LOCALAPPDATA"),
            System.getProperty("user.home") + "/.cache",
            System.getProperty("java.io.tmpdir"),
            System.getenv("TMPDIR"))) {
      if (folder != null && new File(folder).isAbsolute()) {
        folders.add(folder);
      }
    }
    return folders;
  }

  /** A pod's emptyDir may be mounted anywhere. */
  static List<String> lastResorts() {
    return named().isEmpty() ? new Mounts().scratchFolders() : new ArrayList<String>();
  }

  /** This user's folder inside a candidate, on Unix. It may not exist, or not be safe. */
  static File own(String candidate) throws IOException {
    return new File(candidate, "cuda-loader-" + Integer.toUnsignedString(userId()));
  }

  /** Returns this user's own folder inside a candidate, creating it if need be. */
  static File open(String candidate) throws IOException {
    if (!POSIX) {
      return Files.createDirectories(Paths.get(candidate, "cuda-loader")).toAbsolutePath().toFile();
    }
    int user = userId();
    File folder = own(candidate);
    create(folder);
    Path real = folder.toPath().toRealPath();
    if (!real.endsWith(folder.getName())) {
      int linker =
          (Integer) Files.getAttribute(folder.toPath(), "unix:uid", LinkOption.NOFOLLOW_LINKS);
      if (linker != user && linker != 0) {
        throw new IOException("another user has made the link " + folder);
      }
    }
    for (Path path = real; path != null; path = path.getParent()) {
      check(path, user, path.equals(real));
    }
    return real.toFile();
  }

  /** Whoever can write to a folder can replace what is in it, and so all that is below. */
  private static void check(Path path, int user, boolean own) throws IOException {
    Map<String, Object> attributes =
        Files.readAttributes(path, "unix:uid,gid,mode", LinkOption.NOFOLLOW_LINKS);
    int owner = (Integer) requireNonNull(attributes.get("uid"));
    int group = (Integer) requireNonNull(attributes.get("gid"));
    int mode = (Integer) requireNonNull(attributes.get("mode"));
    boolean foreign = owner != user && owner != 0;
    // In a sticky folder such as /tmp, others can add entries but not replace ours.
    boolean guarded =
        (mode & (WRITABLE_BY_GROUP | WRITABLE_BY_ALL)) == 0 || ((mode & STICKY) != 0 && !own);
    if (foreign || !guarded) {
      new OtherWriters(path, user, own)
          .refuseUnlessTrusted(foreign, (mode & WRITABLE_BY_ALL) != 0, group);
    }
  }

  static void create(File folder) throws IOException {
    if (folder.isDirectory()) {
      return;
    }
    if (POSIX) {
      Files.createDirectories(
          folder.toPath(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder.toPath());
    }
  }

  private static int userId() throws IOException {
    if (knownUser == null) {
      knownUser = askUserId();
    }
    return knownUser;
  }

  private static int askUserId() throws IOException {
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
    String text = Streams.text(status);
    // The real user, and then the effective one.
    int start = text.indexOf('\t', text.indexOf("\nUid:\t") + "\nUid:\t".length()) + 1;
    return Integer.parseUnsignedInt(text.substring(start, text.indexOf('\t', start)));
  }
}
