; Definitions

(function_definition name: (_) @name return_type: (_)? @type body: (_) @body) @define.function
(class_definition name: (_) @name body: (_) @body) @define.class
(class_definition name: (_) @name superclasses: (argument_list (_) @base)) @define.class
(lambda body: (_) @body) @define.function

(decorated_definition definition: (function_definition name: (_) @name) @define.function) @extent
(decorated_definition definition: (class_definition name: (_) @name) @define.class) @extent

(type_alias_statement left: (type (identifier) @name) right: (_) @type) @define.alias
(type_alias_statement left: (type (generic_type (identifier) @name)) right: (_) @type) @define.alias
(type_alias_statement left: (type (generic_type (type_parameter (type (identifier) @name @define.type_parameter)))))
(function_definition type_parameters: (type_parameter (type (identifier) @name @define.type_parameter)))
(class_definition type_parameters: (type_parameter (type (identifier) @name @define.type_parameter)))
(constrained_type . (type (identifier) @name) (type) @base) @define.type_parameter

(parameters (identifier) @name @define.parameter)
(lambda_parameters (identifier) @name @define.parameter)
(typed_parameter . (identifier) @name type: (_) @type) @define.parameter
(default_parameter name: (_) @name) @define.parameter @is.optional
(typed_default_parameter name: (_) @name type: (_) @type) @define.parameter @is.optional
(parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @define.parameter @is.variadic)
(lambda_parameters [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)] @define.parameter @is.variadic)
(typed_parameter . [(list_splat_pattern (identifier) @name) (dictionary_splat_pattern (identifier) @name)]) @define.parameter @is.variadic

(expression_statement (assignment left: (_) @name type: (_)? @type right: (_)? @value)) @define.variable
(assignment right: (assignment left: (_) @name right: (_) @value)) @define.variable
((expression_statement
  (assignment left: (attribute object: (identifier) @owner attribute: (_) @name) type: (_)? @type right: (_)? @value))
  @define.variable @is.attribute
  (#eq? @owner "self"))
(named_expression name: (_) @name value: (_) @value) @define.variable @is.hoisted
(for_statement left: (_) @name @define.variable right: (_) @value @is.of.element)
(for_in_clause left: (_) @name right: (_) @value @is.of.element) @define.variable
(with_item value: (as_pattern . (_) @value alias: (as_pattern_target (_) @name))) @define.variable @is.of.enter
(except_clause (as_pattern . (_) @type alias: (as_pattern_target (_) @name)) @define.variable)
(case_pattern (dotted_name . (identifier) @name .)) @define.variable
(keyword_pattern (dotted_name . (identifier) @name .)) @define.variable
(as_pattern (case_pattern) (identifier) @name) @define.variable
(splat_pattern (identifier) @name) @define.variable
(global_statement (identifier) @define.outer)
(nonlocal_statement (identifier) @define.outer)

(import_statement name: (dotted_name . (identifier) @name) @module @define.import @is.dotted)
(aliased_import name: (_) @original alias: (_) @name) @define.import
(import_from_statement name: (dotted_name (identifier) @name) @define.import)
(import_statement name: (dotted_name (identifier) @ignore))
(import_from_statement module_name: (dotted_name (identifier) @ignore))
(relative_import (dotted_name (identifier) @ignore))
(aliased_import name: (dotted_name (identifier) @ignore))
(keyword_pattern . (identifier) @ignore)

((if_statement
  condition: [
    (call function: (identifier) @_check arguments: (argument_list . (identifier) @name . (_) @type))
    (boolean_operator left: (call function: (identifier) @_check arguments: (argument_list . (identifier) @name . (_) @type)) "and")
  ]
  consequence: (_) @define.narrowing)
  (#eq? @_check "isinstance"))
((elif_clause
  condition: (call function: (identifier) @_check arguments: (argument_list . (identifier) @name . (_) @type))
  consequence: (_) @define.narrowing)
  (#eq? @_check "isinstance"))

[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(return_statement (_) @return)
(lambda body: (_) @return)

; Expressions

(identifier) @use
(attribute object: (_) @object attribute: (_) @name) @member
(member_type (_) @object (identifier) @name) @member
(class_pattern (dotted_name . (identifier) @object . (identifier) @name @member))
(case_pattern (dotted_name . (identifier) @object . (identifier) @name @member))
(call function: (_) @callee arguments: (argument_list) @arguments) @call
(call function: (_) @callee arguments: (generator_expression) @argument) @call
(keyword_argument name: (_) @name value: (_) @inner) @keyword
(subscript value: (_) @inner subscript: (slice)) @operation.slice
(subscript value: (_) @inner subscript: (_) @argument) @generic
(generic_type (identifier) @inner (type_parameter) @arguments) @generic
[(type) (parenthesized_expression) (await) (expression_statement) (module)] @same
(assignment right: (_) @inner) @same
(named_expression value: (_) @inner) @same
[(union_type) (boolean_operator)] @union
(binary_operator operator: "|") @union
(conditional_expression . (_) @argument (_) (_) @argument .) @union
[(tuple) (expression_list) (pattern_list) (tuple_pattern) (list_pattern)] @tuple
(list_splat_pattern (_) @inner) @operation.rest
(list) @literal.list @arguments
(list_comprehension body: (_) @argument) @literal.list
[(dictionary) (dictionary_comprehension)] @literal.dict
[(set) (set_comprehension)] @literal.set
[(string) (concatenated_string)] @literal.str
(integer) @literal.int
[(true) (false)] @literal.bool
(none) @literal.null

; Code in strings: quoted annotations, and the names in `__all__`

((type) @embedded (#match? @embedded "[\"']"))
((call function: (_) @_cast arguments: (argument_list . (string) @embedded)) (#match? @_cast "^(\\w+\\.)?cast$"))
((keyword_argument name: (_) @_bound value: (string) @embedded) (#eq? @_bound "bound"))
((assignment left: (identifier) @_all right: (_) @embedded) (#eq? @_all "__all__"))
((augmented_assignment left: (identifier) @_all right: (_) @embedded) (#eq? @_all "__all__"))
((call function: (attribute object: (identifier) @_all) arguments: (_) @embedded) (#eq? @_all "__all__"))
