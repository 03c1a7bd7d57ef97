import java.awt.*;
import java.awt.image.BufferedImage;
import java.nio.file.*;
import java.util.*;
import java.util.List;
import java.util.function.Supplier;
import javax.imageio.ImageIO;
import javax.swing.*;
import javax.swing.plaf.FontUIResource;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Builds layouts from Swing's widgets. Usage: java TeachSwing.java LAYOUTS LOOK_AND_FEEL */
public class TeachSwing {
  /** The layout's tags that are controls, as in truth.py. */
  static final Map<String, String> ROLES = Map.of("field", "field", "area", "field", "spin", "field",
      "button", "button", "icon", "icon", "check", "check+", "switch", "check+", "radio", "radio+",
      "dropdown", "dropdown", "slider", "slider");

  record Control(String role, Component widget, Supplier<Rectangle> part, boolean on, boolean disabled) {}

  final List<Control> controls = new ArrayList<>();
  final int gap;

  TeachSwing(int gap) { this.gap = gap; }

  static List<Element> children(Element node) {
    var found = new ArrayList<Element>();
    for (Node child = node.getFirstChild(); child != null; child = child.getNextSibling())
      if (child instanceof Element element) found.add(element);
    return found;
  }

  static int number(Element node, String name) {
    return node.hasAttribute(name) ? Integer.parseInt(node.getAttribute(name)) : 0;
  }

  static Icon icon(Element node) {
    if (!node.hasAttribute("picture")) return null;
    int size = number(node, "size");
    Image picture = new ImageIcon(node.getAttribute("picture")).getImage();
    return new ImageIcon(picture.getScaledInstance(size, size, Image.SCALE_SMOOTH));
  }

  JComponent build(Element node) {
    JComponent widget = widget(node);
    boolean disabled = node.hasAttribute("disabled");
    widget.setEnabled(!disabled);
    String role = widget instanceof JMenuItem ? "menuitem" : ROLES.get(node.getTagName());
    if (role != null && !(widget instanceof JPanel)) {
      Component part = widget instanceof JSpinner spinner ? spinner.getEditor() : widget;
      controls.add(new Control(role, part, () -> new Rectangle(part.getSize()), node.hasAttribute("on"), disabled));
    }
    return widget;
  }

  JComponent widget(Element node) {
    String text = node.getAttribute("text");
    boolean on = node.hasAttribute("on");
    return switch (node.getTagName()) {
      case "window", "column" -> grid(node, false);
      case "row" -> grid(node, true);
      case "group" -> bordered(build(children(node).get(0)), BorderFactory.createTitledBorder(text));
      case "tabs" -> tabs(node);
      case "toolbar" -> filled(new JToolBar(), node);
      case "menubar" -> filled(new JMenuBar(), node);
      case "menu" -> bordered(filled(Box.createVerticalBox(), node), BorderFactory.createLineBorder(Color.GRAY));
      case "menuitem" -> node.getParentNode().getNodeName().equals("menubar") ? new JMenu(text)
          : node.hasAttribute("mark") ? new JCheckBoxMenuItem(text, on) : new JMenuItem(text, icon(node));
      case "label", "heading", "link", "image" -> new JLabel(text, icon(node), JLabel.LEFT);
      case "button" -> new JButton(text, icon(node));
      case "icon" -> icon(node) == null ? new JPanel() : new JToggleButton(icon(node), on);
      case "field" -> new JTextField(text, number(node, "chars"));
      case "area" -> bordered(new JTextArea(text, 3, 1), BorderFactory.createEtchedBorder());
      case "spin" -> new JSpinner(new SpinnerNumberModel(Double.parseDouble(text), 0, 1000, 1));
      case "check", "switch" -> new JCheckBox(text, on);
      case "radio" -> new JRadioButton(text, on);
      case "dropdown" -> {
        var combo = new JComboBox<>(new String[] {text});
        combo.setEditable(node.hasAttribute("editable"));
        yield combo;
      }
      case "slider" -> new JSlider(0, 100, number(node, "value"));
      case "list" -> {
        var list = new JList<>(children(node).stream().map(item -> item.getAttribute("text")).toArray());
        list.setSelectedIndex(number(node, "value"));
        yield bordered(list, BorderFactory.createEtchedBorder());
      }
      case "progress" -> new JProgressBar(new DefaultBoundedRangeModel(number(node, "value"), 0, 0, 100));
      case "scrollbar" -> new JScrollBar(JScrollBar.HORIZONTAL, number(node, "value"), 30, 0, 130);
      default -> new JPanel();
    };
  }

  static JComponent bordered(JComponent widget, javax.swing.border.Border border) {
    widget.setBorder(border);
    return widget;
  }

  JComponent filled(JComponent parent, Element node) {
    for (Element child : children(node))
      if (!child.getTagName().equals("separator")) parent.add(build(child));
    return parent;
  }

  JComponent grid(Element node, boolean across) {
    var panel = new JPanel(new GridBagLayout());
    var cell = new GridBagConstraints();
    cell.fill = GridBagConstraints.HORIZONTAL;
    cell.insets = across ? new Insets(0, gap / 2, 0, gap / 2) : new Insets(gap / 2, 0, gap / 2, 0);
    if (!across) cell.gridx = 0;
    for (Element child : children(node)) {
      cell.weightx = !across || child.hasAttribute("expand") ? 1 : 0;
      cell.anchor = child.getTagName().equals("column") ? GridBagConstraints.NORTH : GridBagConstraints.CENTER;
      panel.add(build(child), cell);
    }
    cell.weightx = 0.01;
    if (across) panel.add(Box.createGlue(), cell);
    return panel;
  }

  JComponent tabs(Element node) {
    var book = new JTabbedPane(node.getAttribute("side").equals("bottom") ? JTabbedPane.BOTTOM : JTabbedPane.TOP);
    List<Element> parts = children(node);
    for (Element tab : parts.subList(1, parts.size())) {
      int at = book.getTabCount();
      boolean on = at == number(node, "value");
      book.addTab(tab.getAttribute("text"), icon(tab), on ? build(parts.get(0)) : new JPanel());
      controls.add(new Control("tab", book, () -> book.getBoundsAt(at), on, false));
    }
    book.setSelectedIndex(number(node, "value"));
    return book;
  }

  static void capture(Element layout, String stem) throws Exception {
    var font = new FontUIResource(layout.getAttribute("font"), Font.PLAIN, number(layout, "pixels"));
    for (Object key : Collections.list(UIManager.getDefaults().keys()))
      if (key.toString().endsWith(".font")) UIManager.put(key, font);
    var teacher = new TeachSwing(number(layout, "gap"));
    JComponent content = teacher.build(layout);
    var window = new JWindow();
    window.setContentPane(content);
    window.pack();
    window.setSize(window.getWidth() + 20, window.getHeight() + 40);
    window.validate();
    var picture = new BufferedImage(content.getWidth(), content.getHeight(), BufferedImage.TYPE_INT_RGB);
    content.paint(picture.createGraphics());
    ImageIO.write(picture, "png", Path.of(stem + ".png").toFile());
    var lines = new ArrayList<String>();
    for (Control each : teacher.controls) {
      Rectangle box = SwingUtilities.convertRectangle(each.widget, each.part.get(), content);
      lines.add("%s\t%d\t%d\t%d\t%d\t%d\t%d".formatted(
          each.role, box.x, box.y, box.width, box.height, each.on ? 1 : 0, each.disabled ? 1 : 0));
    }
    Files.write(Path.of(stem + ".tsv"), lines);
    window.dispose();
  }

  public static void main(String[] arguments) throws Exception {
    UIManager.setLookAndFeel(arguments[1]);
    var file = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(arguments[0]);
    int count = 0;
    for (Element layout : children(file.getDocumentElement()))
      capture(layout, arguments[0].replace(".xml", "-" + count++));
    System.exit(0);
  }
}
