package io.github.cudamaven.core.audit;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Log;
import io.github.cudamaven.core.base.Option;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects every finding before any is acted on. */
public final class Findings {
  private final Policy policy;
  private final Set<Finding> all = new LinkedHashSet<>();

  public Findings(Policy policy) {
    this.policy = policy;
  }

  public Policy policy() {
    return policy;
  }

  /** An error, unless the rule is allowed. */
  public void error(Rule rule, String message) {
    if (policy.allowed().contains(rule)) {
      warning(rule, message);
    } else {
      all.add(new Finding(rule, Finding.Severity.ERROR, rule + ": " + message));
    }
  }

  @FormatMethod
  public void error(Rule rule, String format, Object... values) {
    error(rule, String.format(format, values));
  }

  public void warning(Rule rule, String message) {
    all.add(new Finding(rule, Finding.Severity.WARNING, rule + ": " + message));
  }

  public List<Finding> list() {
    return List.copyOf(all);
  }

  /** Logs the warnings, and throws if there is an error. */
  public void enforce(Log log, String heading) {
    all.stream()
        .filter(finding -> !finding.isError())
        .forEach(finding -> log.warn(finding.message()));
    List<Finding> errors = all.stream().filter(Finding::isError).toList();
    if (!errors.isEmpty()) {
      throw new CudaException(
          heading,
          errors.stream().map(Finding::message).toList(),
          String.format(
              "If this is what you intend, waive the rule with %s (%s).",
              Option.ALLOW.element(),
              Option.ALLOW.flag(
                  errors.stream()
                      .map(each -> each.rule().toString())
                      .distinct()
                      .collect(joining(",")))));
    }
  }
}
