package io.github.cudamaven.core.project;

import io.github.cudamaven.core.base.Option;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * How the build file writes the options, before profiles and properties are applied. That is the
 * same on every machine, where their values may not be.
 *
 * @param text a hash of all that the build file says of each option
 * @param overrides a hash of the properties in that text that the command line sets, but for those
 *     that choose a variant
 * @param outside the values of the properties in that text that come from the environment or from
 *     the user's settings, by name
 * @param inProfiles the options that some profile sets, or that use a property of the system
 * @param perVariant those that only profiles for a system or a variant set
 * @param inExecutions those that a single execution sets
 */
public record DeclaredOptions(
    Map<Option, String> text,
    Map<Option, String> overrides,
    Map<Option, Map<String, String>> outside,
    Set<Option> inProfiles,
    Set<Option> perVariant,
    Set<Option> inExecutions) {
  public static final DeclaredOptions NONE =
      new DeclaredOptions(Map.of(), Map.of(), Map.of(), Set.of(), Set.of(), Set.of());

  /** Each option's text, with what the command line changes in it. */
  public Map<Option, String> withOverrides() {
    Map<Option, String> all = new EnumMap<>(Option.class);
    Stream.of(text, overrides)
        .forEach(each -> each.forEach((option, hash) -> all.merge(option, hash, String::concat)));
    return all;
  }
}
