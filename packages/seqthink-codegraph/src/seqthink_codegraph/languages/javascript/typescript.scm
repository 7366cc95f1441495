; What only the TypeScript grammars have.

(function_declaration name: (_) @name return_type: (_) @type) @define.function
(function_signature name: (_) @name return_type: (_)? @type) @define.function
(function_expression return_type: (_) @type) @define.function
(arrow_function return_type: (_) @type) @define.function
(method_definition name: (_) @name return_type: (_) @type) @define.function
(method_signature name: (_) @name return_type: (_)? @type) @define.function
(abstract_method_signature name: (_) @name return_type: (_)? @type) @define.function @is.abstract
(call_signature return_type: (_)? @type) @define.function @is.call
(function_type return_type: (_) @type) @define.function
[(construct_signature) (constructor_type) (index_signature) (conditional_type)] @scope

(abstract_class_declaration name: (_) @name body: (_) @body) @define.class @is.partial
(class_declaration name: (_) @name (class_heritage [(extends_clause) @base (implements_clause (_) @base)])) @define.class
(abstract_class_declaration name: (_) @name (class_heritage [(extends_clause) @base (implements_clause (_) @base)])) @define.class
(class (class_heritage [(extends_clause) @base (implements_clause (_) @base)])) @define.class
(extends_clause value: (_) @inner type_arguments: (_) @arguments) @generic
(extends_clause value: (_) @inner) @same
(interface_declaration name: (_) @name body: (_) @body) @define.interface @is.partial
(interface_declaration name: (_) @name (extends_type_clause type: (_) @base)) @define.interface
(object_type) @define.interface
(type_alias_declaration name: (_) @name value: (_) @type) @define.alias
(enum_declaration name: (_) @name body: (_) @body) @define.enum @is.partial
(enum_body name: (_) @name @define.variable)
(enum_assignment name: (_) @name) @define.variable
(internal_module name: (_) @name body: (_) @body) @define.namespace @is.partial
(module name: (_) @name body: (_) @body) @define.namespace @is.partial
(import_alias . (identifier) @name (_) @value) @define.variable
(import_require_clause (identifier) @name) @define.import

(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @define.variable
(public_field_definition "static" @is.static name: (_) @name) @define.variable
(property_signature name: (_) @name type: (_)? @type) @define.variable
(variable_declarator name: (_) @name type: (_) @type) @define.variable
(required_parameter pattern: (rest_pattern (_) @name) type: (_)? @type) @define.parameter @is.variadic
(required_parameter pattern: [(identifier) (object_pattern) (array_pattern)] @name type: (_)? @type value: (_)? @is.optional) @define.parameter
(required_parameter pattern: (this) type: (_) @type) @define.this
(optional_parameter pattern: (_) @name type: (_)? @type) @define.parameter @is.optional
(required_parameter [(accessibility_modifier) "readonly"] @is.field pattern: (_) @name) @define.parameter
(optional_parameter [(accessibility_modifier) "readonly"] @is.field pattern: (_) @name) @define.parameter
(index_signature name: (_) @name @define.variable)
(type_parameter name: (_) @name constraint: (constraint (_) @base)?) @define.type_parameter
(mapped_type_clause name: (_) @name) @define.type_parameter
(infer_type . (type_identifier) @name) @define.type_parameter

(type_identifier) @use.type
(this_type) @self.type
(nested_type_identifier module: (_) @object name: (_) @name) @member.type
(nested_type_identifier module: (identifier) @use.any)
(nested_identifier object: (_) @object property: (_) @name) @member
(generic_type name: (_) @inner type_arguments: (_) @arguments) @generic
(array_type (_) @argument) @builtin.Array
(tuple_type) @tuple.type
[(union_type) (intersection_type)] @union
[(type_annotation) (parenthesized_type) (readonly_type) (non_null_expression) (literal_type) (satisfies_expression)] @same
(type_query (_) @inner) @operation.typeof
((predefined_type) @builtin.primitive (#not-match? @builtin.primitive "^(any|unknown|object|void|never)$"))
((predefined_type) @builtin.null (#match? @builtin.null "^(void|never)$"))
(as_expression (_) @inner "const") @same
(as_expression . (_) @argument (_) @type .) @cast
