; What JavaScript and TypeScript share. The patterns of one dialect come before these.

(function_declaration name: (_) @name) @define.function @is.unbound
(generator_function_declaration name: (_) @name) @define.function @is.unbound
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(function_expression) (generator_function) (arrow_function)] @define.function) @extent @is.assigned
[(function_expression) (generator_function)] @define.function @is.unbound
(arrow_function) @define.function
(arrow_function parameter: (_) @name @define.parameter)
(method_definition name: (_) @name) @define.function
(method_definition ["get" "set"] @is.property name: (_) @name) @define.function
(method_definition "static" @is.static name: (_) @name) @define.function
(class_declaration name: (_) @name body: (_) @body) @define.class @is.partial
(class body: (_) @body) @define.class
(function_expression name: (_) @name @define.own_name)
(generator_function name: (_) @name @define.own_name)
(class name: (_) @name @define.own_name)

(object) @define.object
(pair key: [(property_identifier) (string)] @name value: (_) @value) @define.variable @is.key
((assignment_expression left: (_) @_exports right: (object (shorthand_property_identifier) @use.shorthand @is.exports))
  (#eq? @_exports "module.exports"))
(shorthand_property_identifier) @use.shorthand
(object (shorthand_property_identifier) @name @value @define.variable) @is.key @is.shorthand @is.used

(lexical_declaration (variable_declarator name: (_) @name value: (_)? @value) @define.variable)
(variable_declaration (variable_declarator name: (_) @name value: (_)? @value) @define.variable @is.hoisted)
(for_in_statement kind: _ left: (_) @name @define.variable operator: "of" right: (_) @value @is.of.element)
(for_in_statement kind: _ left: (_) @name @define.variable operator: "in")
(catch_clause parameter: (_) @name @define.variable)
(assignment_expression left: (member_expression object: (this) @owner property: (_) @name) right: (_) @value)
  @define.variable @is.attribute

(import_clause (identifier) @name @define.import)
(namespace_import (identifier) @name) @define.import
(import_specifier name: (_) @name !alias) @define.import
(import_specifier name: (_) @original alias: (_) @name) @define.import
(export_statement (export_clause (export_specifier name: (_) @name !alias) @define.import @is.exported) source: (_))
(export_statement (export_clause (export_specifier name: (_) @original alias: (_) @name) @define.import @is.exported) source: (_))
(export_specifier name: (identifier) @use.any)
(export_specifier alias: (_) @ignore)
(namespace_export (_) @ignore)
(export_statement value: (identifier) @use.any)
(export_statement value: (_) @value) @define.variable @is.default

(if_statement
  condition: (parenthesized_expression (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type))
  consequence: (_) @define.narrowing)
(ternary_expression
  condition: (binary_expression left: (identifier) @name operator: "instanceof" right: (_) @type)
  consequence: (_) @define.narrowing)

[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(return_statement (_) @return)
(arrow_function body: (expression) @return)

; Patterns

(object_pattern) @group
(array_pattern) @tuple
(pair_pattern key: (property_identifier) @name value: (_) @inner) @entry
(pair_pattern value: (_) @inner) @entry
(shorthand_property_identifier_pattern) @entry @name
(assignment_pattern left: (_) @inner) @same
(object_assignment_pattern left: (_) @inner) @same
(rest_pattern (_) @inner) @operation.rest

; Expressions

((call_expression function: (identifier) @_require arguments: (arguments . (string) @name .)) @load (#eq? @_require "require"))
(call_expression function: (import) arguments: (arguments . (string) @name)) @load.later
(identifier) @use
(this) @self
(super) @super
(member_expression object: (_) @object property: (_) @name) @member
(call_expression function: (_) @callee arguments: (arguments) @arguments) @call
(new_expression constructor: (_) @type arguments: (_)? @arguments) @new
((subscript_expression object: (_) @object index: (string . (string_fragment) @name .)) @member.quoted
  (#match? @name "^[A-Za-z_$][A-Za-z0-9_$]*$"))
(subscript_expression object: (_) @inner) @operation.index
(await_expression (_) @inner) @operation.await
(parenthesized_expression) @same
(assignment_expression right: (_) @inner) @same
(ternary_expression consequence: (_) @argument alternative: (_) @argument) @union
(binary_expression operator: ["||" "??"]) @union
(binary_expression operator: "&&" right: (_) @inner) @same
(array) @literal.Array @arguments
[(string) (template_string)] @literal.string
(number) @literal.number
(regex) @literal.RegExp
[(true) (false)] @literal.boolean
[(null) (undefined)] @literal.null
