package io.github.cudamaven.core.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.cudamaven.core.base.Disk;
import io.github.cudamaven.core.base.Hashes;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Observations;
import io.github.cudamaven.core.base.Observations.Question;
import io.github.cudamaven.core.base.Stamp;
import io.github.cudamaven.core.process.Machine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of work that uses ledgers. It stores the result with all the {@link Observations}
 * that it came from. While each still holds, the ledgers would find everything up to date, so the
 * work is not even loaded. It never decides that something is stale: that stays the ledger's job.
 */
public final class Shortcut {
  private static final String SEPARATOR = "\0";
  private static final int FIELDS = 3;
  private static final String VALUE = "value";
  private static final String LOG = "log";

  private final Path folder;
  private final Path edited;
  private final Path file;
  private final Machine machine;
  private final String key;
  private final Map<Path, Path> realFolders = new HashMap<>();

  /**
   * Most changes are under {@code edited}, and only the build writes in {@code folder}. {@code
   * settings} are all that decides the work besides files.
   */
  public Shortcut(Machine machine, Path edited, Path folder, String name, List<?> settings) {
    this.machine = machine;
    this.edited = edited;
    this.folder = folder;
    file = folder.resolve("shortcuts").resolve(name);
    key = Hashes.ofValue(List.of(Stamp.ofPlugin(), settings));
  }

  /** The last result if all that it came from is the same. Its messages are logged again. */
  public Optional<List<String>> take() {
    String text = Disk.isFile(file) ? Disk.read(file) : "";
    String body = text.substring(text.indexOf('\n') + 1);
    if (!text.startsWith(seal(body))) {
      return Optional.empty();
    }
    String[] fields = body.split(SEPARATOR, -1);
    List<String> result = new ArrayList<>();
    for (int i = 0; i + FIELDS <= fields.length; i += FIELDS) {
      if (fields[i].equals(VALUE)) {
        result.add(fields[i + 2]);
      } else if (fields[i].equals(LOG)) {
        machine.log().write(Log.Level.valueOf(fields[i + 1]), fields[i + 2]);
      } else if (!holds(Question.valueOf(fields[i]), fields[i + 1], fields[i + 2])) {
        machine.log().debug("Checking every input, as " + fields[i + 1] + " has changed");
        return Optional.empty();
      }
    }
    machine.log().debug("Nothing has changed that the last " + Disk.name(file) + " looked at");
    return Optional.of(result);
  }

  /** A name that the locale cannot spell cannot be asked about again. */
  private boolean holds(Question question, String name, String answer) {
    Optional<Path> path = Disk.named(Path.of(""), name);
    return path.isPresent() && question.answer(path.get()).equals(answer);
  }

  /** Does the work, which is given the log to write to, and stores its result if it can. */
  public <T> T record(Function<Log, T> work, Function<T, List<String>> result) {
    Disk.delete(file);
    Observations seen = new Observations();
    Queue<String> messages = new ConcurrentLinkedQueue<>();
    T value = seen.during(() -> work.apply((level, message) -> log(level, message, messages)));
    StringBuilder text = new StringBuilder();
    List<Path> young = new ArrayList<>();
    String gap = seen.gap() != null ? seen.gap() : addAnswers(seen, text, young);
    if (gap == null) {
      messages.forEach(text::append);
      result.apply(value).forEach(each -> text.append(entry(VALUE, "", each)));
      Disk.write(file, seal(text.toString()) + text);
      // What runs next may change them, and must then give them other stamps.
      young.forEach(path -> Stamp.of(path).awaitTick());
    } else {
      machine.log().debug("The next build checks every input, because of " + gap);
    }
    return value;
  }

  /** Steps and tasks would not run again, so neither would their messages come. */
  private void log(Log.Level level, String message, Queue<String> kept) {
    machine.log().write(level, message);
    if (level == Log.Level.DEBUG) {
      return;
    }
    if (!Observations.isInLedger()) {
      kept.add(entry(LOG, level.name(), message));
    } else if (level == Log.Level.WARN) {
      Observations.miss("a warning, which the next build may repeat");
    }
  }

  /**
   * Returns a file whose stamp proves nothing, if there is one. What people edit comes first, so
   * that the next build soon knows when it has work to do. {@code young} gets the files that the
   * work has only just written outside its own folder.
   */
  private @Nullable String addAnswers(Observations seen, StringBuilder text, List<Path> young) {
    StringBuilder rest = new StringBuilder();
    for (Question question : Question.values()) {
      for (Map.Entry<Path, String> each : seen.answers(question).entrySet()) {
        Path path = each.getKey();
        // What the caches hold changes no result, and a stamp tells the kind too.
        if (path.startsWith(ObjectCache.folder(machine.cache()))
            || path.startsWith(Ledger.installedHashes(machine))
            || (question == Question.KIND && seen.answers(Question.STAMP).containsKey(path))) {
          continue;
        }
        boolean own = isOwn(seen, path);
        String answer = own ? question.answer(path) : each.getValue();
        if (question == Question.STAMP && answer.endsWith(Observations.UNSETTLED)) {
          if (!Stamp.of(path).isFine() || !(own || seen.written().contains(path))) {
            return path.toString();
          }
          answer = answer.substring(0, answer.length() - Observations.UNSETTLED.length());
          young.addAll(own ? List.of() : List.of(path));
        }
        (!own && path.startsWith(edited) ? text : rest)
            .append(entry(question.name(), path.toString(), answer));
      }
    }
    text.append(rest);
    return null;
  }

  /**
   * The work's tools change what is in its own folder, and in those that it has deleted. Anything
   * else must still be as the work saw it or wrote it.
   */
  private boolean isOwn(Observations seen, Path path) {
    for (Path above = path.getParent(); above != null; above = above.getParent()) {
      if (seen.written().contains(above)) {
        return true;
      }
    }
    return path.normalize().startsWith(folder) && real(path).startsWith(real(folder));
  }

  private Path real(Path path) {
    return Disk.linkTarget(path).isPresent()
        ? Disk.real(path)
        : realFolders
            .computeIfAbsent(Disk.parent(path), Disk::real)
            .resolve(path.getFileName())
            .normalize();
  }

  private static String entry(String kind, String subject, String value) {
    return String.join(SEPARATOR, kind, subject, value.replace(SEPARATOR, " "), "");
  }

  /** Tells a damaged file too. */
  private String seal(String text) {
    CRC32 checksum = new CRC32();
    checksum.update(text.getBytes(UTF_8));
    return key + checksum.getValue() + "\n";
  }
}
