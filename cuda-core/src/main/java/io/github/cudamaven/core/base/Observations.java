package io.github.cudamaven.core.base;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that some work has learned from the file system, in its own thread and in those that it
 * starts. {@link Disk} and {@link Stamp} report here, and no other class looks at a file. So the
 * same work, given the same answers, must come to the same result.
 */
public final class Observations {
  /** Ends the answer for a file that may change again without getting another stamp. */
  public static final String UNSETTLED = "?";

  /** What can be asked about a path. */
  public enum Question {
    /** Whether it is a file, a folder, something else or absent. */
    KIND,
    /** Stands for a file's bytes and permissions, or for a folder's entries. */
    STAMP,
    /** Where it is, past all links. */
    PLACE,
    /** Where it points, if it is a link. */
    LINK;

    public String answer(Path path) {
      // These calls throw nothing for the usual answers, as an exception costs more than the call.
      try {
        return switch (this) {
          case KIND -> kind(path);
          case STAMP -> Stamp.read(path).evidence();
          case PLACE -> placeOf(path).map(Path::toString).orElse("");
          case LINK -> Files.isSymbolicLink(path) ? Files.readSymbolicLink(path).toString() : "";
        };
      } catch (IOException gone) {
        return "";
      }
    }

    private static String kind(Path path) {
      if (Files.isRegularFile(path)) {
        return "file";
      }
      return !Files.exists(path) ? "" : Files.isDirectory(path) ? "folder" : "other";
    }
  }

  /** {@code inLedger} says that the ledger accounts for what the programs of this thread read. */
  private record Scope(Observations observations, boolean inLedger) {}

  private static final InheritableThreadLocal<Scope> CURRENT = new InheritableThreadLocal<>();

  private final Map<Question, Map<Path, String>> answers = new EnumMap<>(Question.class);
  private final Set<Path> written = ConcurrentHashMap.newKeySet();
  private volatile @Nullable String gap;

  public Observations() {
    for (Question question : Question.values()) {
      answers.put(question, new ConcurrentHashMap<>());
    }
  }

  public <T> T during(Supplier<T> work) {
    return within(new Scope(this, false), work);
  }

  /** Runs a step or a task, whose inputs the ledger looks at afterwards. */
  public static <T> T inLedger(Supplier<T> work) {
    Scope scope = CURRENT.get();
    return scope == null ? work.get() : within(new Scope(scope.observations(), true), work);
  }

  private static <T> T within(Scope scope, Supplier<T> work) {
    Scope outer = CURRENT.get();
    CURRENT.set(scope);
    try {
      return work.get();
    } finally {
      CURRENT.set(outer);
    }
  }

  public static boolean isInLedger() {
    Scope scope = CURRENT.get();
    return scope != null && scope.inLedger();
  }

  /** Says that the work depends on something that cannot be asked of a path. */
  public static void miss(String what) {
    Scope scope = CURRENT.get();
    if (scope != null) {
      scope.observations().gap = what;
    }
  }

  static Optional<Path> placeOf(Path path) {
    try {
      return Files.exists(path) ? Optional.of(path.toRealPath()) : Optional.empty();
    } catch (IOException gone) {
      return Optional.empty();
    }
  }

  static String ask(Question question, Path path) {
    String answer = question.answer(path);
    note(question, path, answer);
    return answer;
  }

  /** The first answer stays, so that a file which changes during the work is seen as changed. */
  static void note(Question question, Path path, String answer) {
    Scope scope = CURRENT.get();
    if (scope != null) {
      scope.observations().answers(question).putIfAbsent(path, answer);
    }
  }

  /** Call this before a file or a folder is read. */
  static void reading(Path path) {
    Scope scope = CURRENT.get();
    if (scope != null && !scope.observations().answers(Question.STAMP).containsKey(path)) {
      ask(Question.STAMP, path);
    }
  }

  /** From now on, the path counts as the work has just left it. */
  static void wrote(Path path) {
    Scope scope = CURRENT.get();
    if (scope != null) {
      scope.observations().answers.values().forEach(answers -> answers.remove(path));
      ask(Question.STAMP, path);
      scope.observations().written.add(path);
    }
  }

  public Map<Path, String> answers(Question question) {
    return requireNonNull(answers.get(question));
  }

  /** The files and folders that the work has replaced or deleted. */
  public Set<Path> written() {
    return written;
  }

  /** Something that the work depends on, and that these answers do not show. */
  public @Nullable String gap() {
    return gap;
  }
}
