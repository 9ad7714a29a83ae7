package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Option;
import java.util.Map;
import java.util.Set;

/**
 * How the build file writes the options, before profiles and properties are applied. That is the
 * same on every machine, where their values may not be.
 *
 * @param text a hash of all that the build file says of each option
 * @param inProfiles the options that some profile sets
 * @param perVariant those that only profiles for a system or a variant set
 * @param inExecutions those that a single execution sets
 */
public record DeclaredOptions(
    Map<Option, String> text,
    Set<Option> inProfiles,
    Set<Option> perVariant,
    Set<Option> inExecutions) {
  public static final DeclaredOptions NONE =
      new DeclaredOptions(Map.of(), Set.of(), Set.of(), Set.of());
}
