(package_clause (_) @package)
(package_clause (_) @ignore)

(import_spec name: (dot) path: (_) @module) @define.import @is.wildcard
(import_spec name: (package_identifier) @name path: (_) @module) @define.import
(import_spec !name path: (_) @module) @define.import
(import_spec name: (blank_identifier) path: (_) @module) @define.import @is.blank

; A named type has the struct, interface or other type that it is made from as its base.
(type_spec name: (_) @name type: (interface_type) @base @body) @define.interface
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body) @base) @define.class
(type_spec name: (_) @name type: (_) @base) @define.class
(type_alias name: (_) @name type: (_) @type) @define.alias
(struct_type) @define.class
(struct_type (field_declaration_list (field_declaration !name type: (_) @base))) @define.class
(interface_type) @define.interface
(interface_type (type_elem . (_) @base .)) @define.interface
(field_declaration name: (_) @name type: (_) @type) @define.variable
(type_parameter_declaration name: (_) @name type: (_) @base) @define.type_parameter

((source_file (package_clause (_) @_package) (function_declaration name: (_) @name) @define.function @is.main)
  (#eq? @_package "main") (#eq? @name "main"))
(function_declaration name: (_) @name result: (_)? @type body: (_)? @body) @define.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (_)? @type body: (_)? @body)
  @define.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (generic_type (type_arguments (type_elem (type_identifier) @name @define.type_parameter @is.used)))
    (pointer_type (generic_type (type_arguments (type_elem (type_identifier) @name @define.type_parameter @is.used))))
  ])))
(method_elem name: (_) @name result: (_)? @type) @define.function
(func_literal result: (_)? @type body: (_) @body) @define.function
(function_type result: (_)? @type) @define.function

(method_declaration receiver: (parameter_list (parameter_declaration name: (_) @name type: (_) @type) @define.variable))
(_ result: (parameter_list (parameter_declaration name: (_) @name type: (_) @type) @define.variable @is.result))
(_ parameters: (parameter_list (parameter_declaration name: (_) @name type: (_) @type) @define.parameter))
(_ parameters: (parameter_list (parameter_declaration !name type: (_) @type) @define.parameter))
(variadic_parameter_declaration name: (_)? @name type: (_) @type) @define.parameter @is.variadic

(var_spec name: (_) @name type: (_)? @type) @define.variable
(var_spec . name: (_) @name . value: (_) @value) @define.variable
(const_spec name: (identifier) @name type: (_)? @type) @define.variable @is.constant
(const_spec name: (identifier) @name value: (_) @value) @define.variable
(short_var_declaration left: (expression_list . (_) @name .) right: (_) @value) @define.variable
(short_var_declaration left: (expression_list . (_) . (_)) @name right: (_) @value) @define.variable
(receive_statement left: (_) @name ":=" right: (_) @value) @define.variable
(range_clause left: (expression_list . (_) @name .) ":=" right: (_) @value @is.of.key) @define.variable
(range_clause left: (expression_list . (_) . (_)) @name ":=" right: (_) @value @is.of.range) @define.variable
(type_switch_statement alias: (expression_list (_) @name @define.variable) value: (_) @value)
(type_switch_statement alias: (expression_list (_) @name) (type_case type: (_) @type) @define.narrowing)
(type_switch_statement alias: (expression_list (_) @name) (type_case "," @is.several) @define.narrowing)

[
  (block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)
  (expression_case) (type_case) (default_case) (communication_case)
] @scope

(keyed_element key: (literal_element (identifier) @use.key))
[(identifier) (type_identifier) (package_identifier)] @use
(selector_expression operand: (_) @object field: (_) @name) @member
(qualified_type package: (_) @object name: (_) @name) @member
(call_expression function: (_) @callee arguments: (_) @arguments) @call
(type_conversion_expression type: (_) @callee operand: (_) @argument) @call
(composite_literal type: (_) @type body: (_) @argument) @new
(literal_value) @group
(keyed_element) @tuple
(generic_type type: (_) @inner type_arguments: (_) @arguments) @generic
(type_assertion_expression operand: (_) @argument type: (_) @type) @cast
(index_expression operand: (_) @inner) @operation.index
(unary_expression operator: "<-" operand: (_) @inner) @operation.index
(unary_expression operator: ["&" "*" "-" "^"] operand: (_) @inner) @same
(binary_expression left: (_) @inner operator: ["+" "-" "*" "/" "|" "&" "<<" ">>"]) @same
(slice_expression operand: (_) @inner) @same
(parameter_declaration type: (_) @inner) @same
(expression_list . (_) @inner .) @same
(expression_list) @tuple
(_ result: (parameter_list) @tuple.type)
[(pointer_type) (parenthesized_type) (parenthesized_expression) (type_elem) (type_constraint)] @same
(literal_element [(identifier) (literal_value)] @inner) @same
(slice_type element: (_) @argument) @builtin.slice
(array_type element: (_) @argument) @builtin.slice
(implicit_length_array_type element: (_) @argument) @builtin.slice
(channel_type value: (_) @argument) @builtin.chan
(map_type key: (_) @argument value: (_) @argument) @builtin.map
