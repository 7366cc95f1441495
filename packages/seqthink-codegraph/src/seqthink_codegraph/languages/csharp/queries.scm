(using_directive name: (_) @name @ignore (_) @value @module) @define.import
(using_directive !name (_) @value @module) @define.import @is.wildcard
(using_directive "global" @is.global name: (_)? @name) @define.import
(namespace_declaration name: (_) @name body: (_) @body) @define.namespace @is.package
(file_scoped_namespace_declaration name: (_) @name) @define.namespace @is.package

(class_declaration name: (_) @name body: (_)? @body) @define.class
(struct_declaration name: (_) @name body: (_)? @body) @define.class @is.struct
(record_declaration name: (_) @name body: (_)? @body) @define.class
(interface_declaration name: (_) @name body: (_)? @body) @define.interface
(enum_declaration name: (_) @name body: (_) @body) @define.enum @is.struct
(delegate_declaration type: (_) @type name: (_) @name) @define.class @is.delegate
(_ name: (_) @name (base_list [(identifier) (generic_name) (qualified_name) (primary_constructor_base_type)] @base)) @define.class
(type_parameter name: (_) @name) @define.type_parameter
(type_parameter_constraints_clause . (identifier) @name (type_parameter_constraint type: (_) @base)) @define.bound

(method_declaration returns: (_) @type name: (_) @name body: (_)? @body) @define.function
(method_declaration (explicit_interface_specifier) @is.explicit name: (_) @name) @define.function
(local_function_statement type: (_) @type name: (_) @name body: (_)? @body) @define.function
(constructor_declaration name: (_) @name body: (_)? @body) @define.constructor
(destructor_declaration name: (_) @name body: (_)? @body) @define.constructor @is.explicit
(indexer_declaration type: (_) @type) @define.function @is.indexer
[(operator_declaration) (conversion_operator_declaration) (lambda_expression) (anonymous_method_expression)] @define.function

(parameter type: (_)? @type name: (_) @name) @define.parameter
(parameter name: (_) @name "=" @is.optional) @define.parameter
((parameter (modifier) @is.receiver name: (_) @name) @define.parameter (#eq? @is.receiver "this"))
(parameter_list type: (_) @type name: (_) @name @define.parameter @is.variadic)
(implicit_parameter) @name @define.parameter

(variable_declaration type: (_) @type (variable_declarator name: (_) @name)) @define.variable
(variable_declarator name: (_) @name "=" . (_) @value) @define.variable
(property_declaration type: (_) @type name: (_) @name) @define.variable
(property_declaration (explicit_interface_specifier) @is.explicit name: (_) @name) @define.variable
(property_declaration type: (_) @type accessors: (_ (accessor_declaration ["set" "init"] @name @define.variable @is.setter)))
(event_declaration type: (_) @type name: (_) @name) @define.variable
(enum_member_declaration name: (_) @name) @define.variable @is.constant
(foreach_statement type: (_)? @type left: (_) @name @define.variable right: (_) @value @is.of.element)
(from_clause type: (_)? @type name: (_) @name "in" (_) @value @is.of.element) @define.variable
(let_clause . (identifier) @name . (_) @value) @define.variable
(catch_declaration type: (_) @type name: (_) @name) @define.variable
(declaration_expression type: (_) @type name: (_) @name) @define.variable @is.declared
(assignment_expression left: (declaration_expression (parenthesized_variable_designation) @name) right: (_) @value) @define.variable
(declaration_pattern type: (_) @type name: (_) @name) @define.variable
(recursive_pattern type: (_) @type name: (_) @name) @define.variable
(is_pattern_expression expression: (_) @value pattern: [
  (recursive_pattern !type name: (_) @name @define.variable) (var_pattern name: (_) @name @define.variable)
])

[
  (block) (for_statement) (foreach_statement) (using_statement) (catch_clause) (switch_body) (switch_expression_arm)
  (query_expression) (fixed_statement)
] @scope
(accessor_declaration) @scope.function
(property_declaration value: (_) @scope.function)
(lambda_expression body: (expression) @return)
(arrow_expression_clause (_) @return)
(return_statement (_) @return)

(labeled_statement . (identifier) @ignore)
(goto_statement . (identifier) @ignore)
(tuple_element name: (_) @ignore)
(attribute_argument name: (_) @ignore)
(subpattern . (identifier) @ignore (_))
(with_initializer . (identifier) @ignore)
(anonymous_object_creation_expression (identifier) @ignore . "=")

(member_access_expression expression: _ @object name: (identifier) @name) @member
(member_access_expression expression: _ @object name: (generic_name (identifier) @name @member))
(qualified_name qualifier: (_) @object name: (identifier) @name) @member.type
(qualified_name qualifier: (_) @object name: (generic_name (identifier) @name @member.type))
(member_access_expression name: (generic_name) @inner) @same
(qualified_name name: (generic_name) @inner) @same
(alias_qualified_name alias: (_) @ignore)
(alias_qualified_name name: (identifier) @use.global)
(alias_qualified_name name: (_) @inner) @same
([
  (object_creation_expression (initializer_expression (assignment_expression left: (identifier) @name @member)))
  (implicit_object_creation_expression (initializer_expression (assignment_expression left: (identifier) @name @member)))
] @object)
(attribute name: (identifier) @use.type @is.attribute)
(attribute name: (qualified_name name: (identifier) @name @is.attribute) @member.type)
(_ type: (identifier) @use.type)
(_ returns: (identifier) @use.type)
(base_list (identifier) @use.type)
(type_argument_list (identifier) @use.type)
(qualified_name qualifier: (identifier) @use.type)
(as_expression right: (identifier) @use.type)
(is_expression right: (identifier) @use.type)
(identifier) @use
(predefined_type) @use.type
"this" @self
"base" @super
(invocation_expression function: (_) @callee arguments: (_) @arguments) @call
(object_creation_expression type: (_) @type arguments: (_)? @arguments) @new
(implicit_object_creation_expression (argument_list) @arguments) @new
(constructor_initializer ["base" "this"] @type (argument_list) @arguments) @new
(argument name: (_) @name (_) @inner .) @keyword
(argument (_) @inner .) @same
(declaration_expression (parenthesized_variable_designation) @inner) @same
(declaration_expression type: (_) @type) @cast
(parenthesized_variable_designation) @tuple
(generic_name (identifier) @inner (type_argument_list) @arguments) @generic
(cast_expression type: (_) @type value: (_) @argument) @cast
(as_expression right: (_) @type) @cast
(default_expression type: (_) @type) @cast
(array_creation_expression type: (_) @type) @cast
(array_type type: (_) @argument) @builtin.Array
(nullable_type type: (_) @argument) @builtin.Nullable
(implicit_array_creation_expression (initializer_expression . (_) @argument)) @literal.Array
(collection_expression . (collection_element (expression_element (_) @argument))) @literal.Array
(tuple_type) @tuple.type
(tuple_expression) @tuple
(element_access_expression expression: _ @inner) @operation.index
(await_expression (_) @inner) @operation.await
(conditional_expression consequence: (_) @argument alternative: (_) @argument) @union
(binary_expression left: (_) @argument operator: "??" right: (_) @argument) @group.coalescing
(binary_expression operator: ["==" "!=" "<" ">" "<=" ">=" "&&" "||"]) @literal.bool
(binary_expression left: (_) @argument right: (_) @argument) @group.arithmetic
(prefix_unary_expression "!") @literal.bool
(assignment_expression left: (_) @inner) @same
[(tuple_element type: (_) @inner) (primary_constructor_base_type type: (_) @inner) (ref_type type: (_) @inner)] @same
[
  (parenthesized_expression) (prefix_unary_expression) (postfix_unary_expression) (checked_expression) (with_expression)
  (ref_expression)
] @same
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @literal.String
(character_literal) @literal.char
((integer_literal) @literal.ulong (#match? @literal.ulong "([uU][lL]|[lL][uU])$"))
((integer_literal) @literal.long (#match? @literal.long "[lL]$"))
((integer_literal) @literal.uint (#match? @literal.uint "[uU]$"))
(integer_literal) @literal.int @is.constant
((real_literal) @literal.float (#match? @literal.float "[fF]$"))
((real_literal) @literal.decimal (#match? @literal.decimal "[mM]$"))
(real_literal) @literal.double
[(boolean_literal) (is_expression) (is_pattern_expression)] @literal.bool
(typeof_expression) @literal.Type
[(null_literal) (throw_expression)] @literal.null
