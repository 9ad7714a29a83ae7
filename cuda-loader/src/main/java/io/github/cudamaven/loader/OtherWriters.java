package io.github.cudamaven.loader;

import io.github.cudamaven.loader.internal.Streams;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Judges a folder whose owner or permissions let others write to it. */
final class OtherWriters {
  // Below this are the system's own accounts, some of which have the root group.
  private static final int FIRST_PERSON = 1000;

  /** Another user could put code there. */
  static final class Unsafe extends IOException {
    private static final long serialVersionUID = 1L;

    final String fix;

    Unsafe(String why, String fix) {
      super(why);
      this.fix = fix;
    }
  }

  private final Path folder;
  private final int user;
  private final boolean ours;

  /** {@code ours} says that it is the loader's own folder, and not one above that. */
  OtherWriters(Path folder, int user, boolean ours) {
    this.folder = folder;
    this.user = user;
    this.ours = ours;
  }

  void refuseUnlessTrusted(boolean anothers, boolean openToAll, int group) throws IOException {
    // Kubernetes lets the group write to all of a volume, and gives nothing away to others.
    if (!(ours && (anothers || openToAll)) && new Mounts().isContainersOwn(folder)) {
      return;
    }
    String elsewhere =
        "-D" + CacheFolders.PROPERTY + " to a folder of your own outside " + folder + ".";
    if (anothers) {
      throw new Unsafe("another user owns " + folder, "Set " + elsewhere);
    }
    if (openToAll || !isAloneIn(group)) {
      String command = ours ? "Delete " + folder : "Have its owner run chmod +t " + folder;
      throw new Unsafe("another user can write to " + folder, command + ", or set " + elsewhere);
    }
  }

  /** As with the umask 002 of Ubuntu and Fedora, or the root group of an image for OpenShift. */
  private boolean isAloneIn(int group) throws IOException {
    String id = Integer.toUnsignedString(group);
    String name = System.getProperty("user.name");
    for (String[] account : table("/etc/passwd")) {
      long other = account[2].matches("\\d{1,10}") ? Long.parseLong(account[2]) : 0;
      boolean trusted = (int) other == user || other == 0 || (group == 0 && other < FIRST_PERSON);
      if (account[3].equals(id) && !trusted) {
        return false;
      }
    }
    // A directory service may know more members, unless the group is the user's own, or it does not
    // know the user at all.
    boolean isOwn = group == 0 || (group == user && name.equals("?"));
    for (String[] entry : table("/etc/group")) {
      if (entry[2].equals(id)) {
        isOwn = group == 0 || entry[0].equals(name);
        for (String member : entry[3].split(",")) {
          if (!Arrays.asList("", "root", name).contains(member.trim())) {
            return false;
          }
        }
      }
    }
    // macOS keeps its groups elsewhere.
    return isOwn && new File("/proc/self/status").exists() && !hasAccessList();
  }

  private static List<String[]> table(String path) throws IOException {
    List<String[]> rows = new ArrayList<>();
    File file = new File(path);
    for (String line : file.exists() ? Streams.text(file).split("\n") : new String[0]) {
      String[] row = line.split(":", -1);
      if (row.length >= 4) {
        rows.add(row);
      }
    }
    return rows;
  }

  /**
   * What an access control list gives other users shows as the group's permission. Java cannot read
   * such a list, and an image without ls has no other users.
   */
  private boolean hasAccessList() throws IOException {
    for (String program : Arrays.asList("/usr/bin/ls", "/bin/ls")) {
      if (new File(program).canExecute()) {
        Process ls = new ProcessBuilder(program, "-ldn", "--", folder.toString()).start();
        return !Streams.text(ls.getInputStream()).matches("(?s)d[-rwxsStT]{9}[ .].*");
      }
    }
    return false;
  }
}
