package io.github.cudamaven.core.jar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.cudamaven.core.inputs.SourceTree;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.codehaus.plexus.util.xml.Xpp3DomBuilder;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;

/** The text of a POM, or of Maven's options, without what changes from one release to the next. */
final class BuildFileText {
  // This plugin's own options are compared by their values.
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "/project/(version|parent/version|scm/tag)|.*/properties/(revision|sha1|changelist|project\\.build\\.outputTimestamp|cuda\\..*)");

  private BuildFileText() {}

  static String withoutVersion(Path file) {
    String text = new String(SourceTree.normalized(file), UTF_8);
    if (!file.endsWith("pom.xml")) {
      return text.replaceAll("-D(revision|sha1|changelist)=\\S*", "");
    }
    try {
      Xpp3Dom project = Xpp3DomBuilder.build(new StringReader(text));
      Xpp3Dom parent = project.getChild("parent");
      return text(
          project,
          "",
          project.getChild("groupId") == null && parent != null
              ? value(parent, "groupId")
              : value(project, "groupId"));
    } catch (IOException | XmlPullParserException notAPom) {
      return text;
    }
  }

  private static String text(Xpp3Dom element, String above, String group) {
    String path = above + "/" + element.getName();
    Xpp3Dom owner = element.getParent();
    // Another module of the project has the project's version.
    boolean sibling =
        path.endsWith("/dependency/version")
            && List.of(group, "${project.groupId}").contains(value(owner, "groupId"));
    if (sibling
        || LEFT_OUT.matcher(path).matches()
        || value(element, "artifactId").matches("cuda-(maven-plugin|loader|launch)")) {
      return "";
    }
    String content =
        Objects.toString(element.getValue(), "")
            + Stream.of(element.getChildren())
                .map(child -> text(child, path, group))
                .collect(joining());
    String attributes =
        Stream.of(element.getAttributeNames())
            .sorted()
            .map(name -> name + "=" + element.getAttribute(name) + " ")
            .collect(joining());
    return content.isEmpty() && path.endsWith("/properties")
        ? ""
        : element.getName() + "(" + attributes + content + ")";
  }

  private static String value(Xpp3Dom element, String child) {
    return element.getChild(child) == null
        ? ""
        : Objects.toString(element.getChild(child).getValue(), "");
  }
}
