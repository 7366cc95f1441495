; What only C++ has.
(namespace_definition name: (_) @name body: (_) @body) @define.namespace @is.package
(class_specifier name: (_)? @name body: (_) @body) @define.class
(_ name: (_) @name (base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)) @define.class
(enum_specifier ["class" "struct"] @is.scoped name: (_) @name body: (_)) @define.enum
(alias_declaration name: (_) @name type: (_) @type) @define.alias
(using_declaration "namespace" (_) @value) @define.import @is.wildcard
(using_declaration . (qualified_identifier) @name @value) @define.import
(namespace_alias_definition name: (_) @name @ignore . (_) @value) @define.import
[(type_parameter_declaration (type_identifier) @name) (optional_type_parameter_declaration name: (_) @name)] @define.type_parameter
(variadic_type_parameter_declaration (type_identifier) @name) @define.type_parameter
(optional_parameter_declaration type: (_) @type declarator: (_)? @name) @define.parameter @is.optional
(variadic_parameter_declaration type: (_) @type declarator: (_) @name) @define.parameter @is.variadic
(for_range_loop type: (_) @type declarator: (_) @name @define.variable right: (_) @value @is.of.element)
(declaration declarator: (_) @name value: (_) @value) @define.variable
(lambda_expression body: (_) @body) @define.function

[(for_range_loop) (catch_clause) (if_statement)] @scope

(class_specifier name: (type_identifier) @use.tag)
(class_specifier name: (_) @inner) @same
(namespace_identifier) @use.type
(this) @self
[(qualified_identifier) (nested_namespace_specifier)] @same.qualified
(field_expression argument: (_) @object "->"? @is.arrow field: (template_method name: (_) @name @member))
(field_expression field: [(template_method) (qualified_identifier)] @inner) @same
[
  (template_type name: (_) @inner arguments: (_) @arguments) (template_function name: (_) @inner arguments: (_) @arguments)
  (template_method name: (_) @inner arguments: (_) @arguments)
] @generic
(field_initializer (field_identifier) @use)
(new_expression type: (_) @type) @new
(structured_binding_declarator) @tuple
(dependent_type) @same
(raw_string_literal) @literal.text
