// Dialects, and the markers that head an op's lists of named parts.

// A dialect is loaded together with all those whose files it includes.
class Dialect {
  // The prefix of the dialect's ops, attributes and types in the IR.
  string name = ?;
  string summary = "";
  string description = "";
  // Enums and interfaces with this namespace are generated with the dialect.
  string cppNamespace = name;
  // How the code of a dialect that includes this one finds its generated header. By default it is
  // named after the file that has this record.
  string header = "";
  // The dialect has `Value materializeConstant(Builder &, Attribute, Type)` in its namespace.
  bit hasConstantMaterializer = 0;
  // Accepted for the sake of ODS files. Attributes and types always get a parser and a printer.
  bit useDefaultAttributePrinterParser = 1;
  bit useDefaultTypePrinterParser = 1;
  bit usePropertiesForAttributes = 1;
  list<string> dependentDialects = [];
  // Checks each attribute named `dialect.something` that any op carries. The rules see that `op`,
  // the `key`, the `value`, and its `place`: 'op', or a function's 'argument' or 'result'.
  list<Check> attributeRules = [];
}

def ins;
def outs;
def region;
def successor;
