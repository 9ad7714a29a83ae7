package io.github.cudamaven.plugin;

import io.github.cudamaven.core.base.Configuration;
import io.github.cudamaven.core.base.CudaException;
import io.github.cudamaven.core.base.Option;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The goals that this run has for the current module, in order, with their parameters. */
record RunPlan(MavenSession session, List<MojoExecution> executions) {
  static RunPlan of(LifecycleExecutor lifecycle, MavenSession session) {
    String[] goals = MavenConfiguration.goals(session).toArray(String[]::new);
    try {
      return new RunPlan(
          session, lifecycle.calculateExecutionPlan(session, goals).getMojoExecutions());
    } catch (Exception e) {
      throw new CudaException("Cannot tell where this run deploys to: " + e.getMessage(), e);
    }
  }

  /** Whether no execution of build or assemble is still to come after this one. */
  boolean endsWith(MojoExecution execution) {
    return executions.stream()
        .filter(each -> each.getPlugin().equals(execution.getPlugin()))
        .filter(each -> each.getGoal().matches("build|assemble"))
        .filter(
            each -> !new Configuration().set(Option.SKIP, value(each, "skip")).isOn(Option.SKIP))
        .reduce((earlier, later) -> later)
        .map(
            last ->
                last.getGoal().equals(execution.getGoal())
                    && last.getExecutionId().equals(execution.getExecutionId()))
        .orElse(true);
  }

  boolean deploysSnapshots() {
    return deployers().findAny().isPresent();
  }

  /** The repository that takes the place of distributionManagement, as id::url. */
  Optional<String> otherRepository() {
    return deployers()
        .flatMap(
            each ->
                Stream.of("altSnapshotDeploymentRepository", "altDeploymentRepository")
                    .map(name -> value(each, name)))
        .filter(text -> text.contains("::"))
        .findFirst();
  }

  private Stream<MojoExecution> deployers() {
    return executions.stream()
        .filter(each -> MavenConfiguration.deploys(each.getArtifactId() + ":" + each.getGoal()))
        .filter(each -> !value(each, "skip").matches("(?i)true|snapshots"));
  }

  /** Empty if the parameter is not set. */
  private String value(MojoExecution execution, String parameter) {
    Xpp3Dom configuration = execution.getConfiguration();
    Xpp3Dom element = configuration == null ? null : configuration.getChild(parameter);
    try {
      return element == null
          ? ""
          : Objects.toString(
                  new PluginParameterExpressionEvaluator(session, execution)
                      .evaluate(element.getValue()),
                  "")
              .strip();
    } catch (ExpressionEvaluationException e) {
      throw new CudaException("Cannot read " + parameter + " of " + execution, e);
    }
  }
}
