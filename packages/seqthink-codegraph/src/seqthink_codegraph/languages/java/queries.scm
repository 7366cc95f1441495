(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration [(identifier) (scoped_identifier)] @value @module (asterisk)) @define.import @is.wildcard
(import_declaration (scoped_identifier name: (_) @name) @value @module . ";") @define.import

(class_declaration name: (_) @name body: (_) @body) @define.class
(record_declaration name: (_) @name body: (_) @body) @define.class
(enum_declaration name: (_) @name body: (_) @body) @define.enum
(interface_declaration name: (_) @name body: (_) @body) @define.interface
(annotation_type_declaration name: (_) @name body: (_) @body) @define.interface
(class_declaration name: (_) @name superclass: (superclass (_) @base)) @define.class
(_ name: (_) @name interfaces: (super_interfaces (type_list (_) @base))) @define.class
(interface_declaration name: (_) @name (extends_interfaces (type_list (_) @base))) @define.interface
(object_creation_expression type: (_) @base (class_body) @define.class)
(enum_constant body: (class_body) @define.class @is.constant)
(type_parameter (type_identifier) @name) @define.type_parameter
(type_parameter (type_identifier) @name (type_bound (_) @base)) @define.type_parameter

(method_declaration type: (_) @type name: (_) @name body: (_) @body) @define.function
(method_declaration type: (_) @type name: (_) @name !body) @define.function @is.abstract
(method_declaration (modifiers "static" @is.static) name: (_) @name) @define.function
(method_declaration (modifiers "private" @is.private) name: (_) @name) @define.function
((method_declaration (modifiers (marker_annotation name: (_) @_mark @is.override)) name: (_) @name) @define.function
  (#eq? @_mark "Override"))
((method_declaration (modifiers "static") name: (_) @name @is.main) @define.function (#eq? @name "main"))
(annotation_type_element_declaration type: (_) @type name: (_) @name) @define.function
(constructor_declaration name: (_) @name body: (_) @body) @define.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @define.constructor
(lambda_expression) @define.function

(record_declaration parameters: (_ (formal_parameter type: (_) @type name: (_) @name) @define.variable @is.component))
(formal_parameter type: (_) @type name: (_) @name dimensions: (_)? @is.array) @define.parameter
(spread_parameter (_unannotated_type) @type (variable_declarator name: (_) @name)) @define.parameter @is.variadic
(lambda_expression parameters: (identifier) @name @define.parameter)
(inferred_parameters (identifier) @name @define.parameter)

(_ type: (_) @type declarator: (variable_declarator name: (_) @name value: (_)? @value)) @define.variable
(_ declarator: (variable_declarator name: (_) @name dimensions: (_) @is.array)) @define.variable
(enum_constant name: (_) @name) @define.variable @is.constant
(enhanced_for_statement type: (_) @type name: (_) @name @define.variable value: (_) @value @is.of.element)
(resource type: (_) @type name: (_) @name value: (_) @value) @define.variable
(catch_formal_parameter (catch_type) @type name: (_) @name) @define.variable
(instanceof_expression right: (_) @type name: (_) @name) @define.variable
(type_pattern (_) @type . (identifier) @name) @define.variable
(record_pattern_component (_) @type . (identifier) @name) @define.variable

[
  (block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)
  (switch_block) (switch_rule)
] @scope
(lambda_expression body: (expression) @return)

(labeled_statement (identifier) @ignore)
(break_statement (identifier) @ignore)
(continue_statement (identifier) @ignore)

(method_invocation object: (_) @object name: (_) @name @member.call)
(method_invocation name: (_) @use.call)
(method_invocation name: (_) @callee arguments: (_) @arguments) @call
(method_reference . (_) @object (identifier) @name .) @member.call @is.reference
(explicit_constructor_invocation constructor: (_) @type arguments: (_) @arguments) @new
(field_access object: (_) @type field: (this)) @cast
(field_access object: (_) @object field: (identifier) @name) @member
(scoped_identifier scope: (_) @object name: (_) @name) @member.any
(scoped_type_identifier . (_) @object (type_identifier) @name .) @member.type
(marker_annotation name: (identifier) @use.type)
(annotation name: (identifier) @use.type)
(annotation name: (_) @object arguments: (_ (element_value_pair key: (_) @name @member.call)))
(switch_label (identifier) @use.label)
(identifier) @use
(type_identifier) @use.type
(this) @self
(super) @super
(object_creation_expression type: (_) @type arguments: (_) @arguments) @new
(generic_type . (_) @inner (type_arguments) @arguments) @generic
(cast_expression type: (_) @type value: (_) @argument) @cast
(array_type element: (_) @argument) @builtin.Array
(array_creation_expression type: (_) @argument) @literal.Array
(array_access array: (_) @inner) @operation.index
(class_literal (_) @argument) @literal.Class
(ternary_expression consequence: (_) @argument alternative: (_) @argument) @union
(catch_type) @union
(assignment_expression left: (_) @inner) @same
(wildcard (_unannotated_type) @inner) @same
(annotated_type (_unannotated_type) @inner) @same
(unary_expression operator: "!") @literal.boolean
(binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"]) @literal.boolean
(binary_expression left: (_) @argument right: (_) @argument) @group.arithmetic
[(parenthesized_expression) (unary_expression) (update_expression)] @same
[(integral_type) (floating_point_type) (boolean_type)] @use.type
(string_literal) @literal.String
(character_literal) @literal.char
([(decimal_integer_literal) (hex_integer_literal)] @literal.long (#match? @literal.long "[lL]$"))
[(decimal_integer_literal) (hex_integer_literal) (octal_integer_literal) (binary_integer_literal)] @literal.int
((decimal_floating_point_literal) @literal.float (#match? @literal.float "[fF]$"))
(decimal_floating_point_literal) @literal.double
[(true) (false) (instanceof_expression)] @literal.boolean
(null_literal) @literal.null
