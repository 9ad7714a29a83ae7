package io.github.cudamaven.core.release;

import io.github.cudamaven.core.base.UserInput;
import io.github.cudamaven.core.inputs.Reach;
import io.github.cudamaven.core.jar.CheckoutRecord;
import io.github.cudamaven.core.jar.InputRecord;
import io.github.cudamaven.core.jar.NativeSources;
import io.github.cudamaven.core.project.NativeInputs;
import io.github.cudamaven.core.project.Project;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares the checkout with a jar's {@link CheckoutRecord}, and says which step makes each file
 * count.
 */
record CheckoutDifferences(NativeSources code, InputRecord record, CheckoutRecord then) {
  /**
   * {@code generatedUnknown} says that a generated file which the jar's build read cannot be
   * matched here.
   */
  List<Difference> find(boolean generatedUnknown) {
    Map<String, String> steps = new TreeMap<>(then.steps());
    if (!generatedUnknown) {
      steps.remove(CheckoutRecord.GENERATED);
    }
    NativeInputs inputs = code.inputs();
    Map<String, String> changes = new TreeMap<>();
    then.files()
        .forEach(
            (name, hash) -> {
              Path file = inputs.file(name);
              if (CheckoutRecord.stepFor(steps, file, true) == null
                  || CheckoutRecord.isExcluded(code, file)) {
                return;
              }
              if (!CheckoutRecord.isFileOrLink(file)) {
                changes.put(name, " is gone");
              } else if (!CheckoutRecord.hash(file).equals(hash)) {
                changes.put(name, " changed");
              }
            });
    Predicate<Path> counts = newFilesThatCount();
    CheckoutRecord.list(code, steps, Set.of()).stream()
        .filter(counts)
        .map(inputs::name)
        .filter(
            name ->
                !then.files().containsKey(name)
                    && !record.read().contains(name)
                    && !record.searches().listed().contains(name))
        .forEach(name -> changes.put(name, " is new"));
    List<Difference> found = new ArrayList<>();
    changes.forEach(
        (name, how) -> {
          String step = CheckoutRecord.stepFor(steps, inputs.file(name), true);
          found.add(new Difference(name, name + how + ", and " + step + " may read it"));
        });
    String commit = CheckoutRecord.commit(code, steps);
    if (!commit.equals(then.commit())) {
      found.add(
          new Difference(
              "git",
              String.format(
                  "git's state is %s, was %s, and %s runs git",
                  commit.isEmpty() ? "unknown" : commit,
                  then.commit().isEmpty() ? "unknown" : then.commit(),
                  steps.get(UserInput.label(Reach.GIT)))));
    }
    return found;
  }

  /**
   * Without git, a whole new folder beside the project's own is taken for gathered jars or the
   * like.
   */
  private Predicate<Path> newFilesThatCount() {
    Project project = code.project();
    if (code.checkout().tracked(project.basedir()).isPresent()) {
      return file -> true;
    }
    UnaryOperator<Path> top =
        file -> {
          Path start =
              file.startsWith(project.basedir()) ? project.basedir() : project.folders().root();
          return start.resolve(start.relativize(file).getName(0));
        };
    Set<Path> known =
        Stream.concat(then.files().keySet().stream(), record.read().stream())
            .map(code.inputs()::file)
            .map(top)
            .collect(Collectors.toSet());
    return file ->
        top.apply(file).equals(file)
            || known.contains(top.apply(file))
            || !then.steps().containsKey(UserInput.label(Reach.FILES));
  }
}
