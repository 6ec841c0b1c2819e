;; inherits: c
;; self: this
;; builtin: std.* const_cast dynamic_cast reinterpret_cast static_cast string vector
;; builtin: .begin .c_str .empty .end .push_back .size
;; helper: testing ON_CALL SCOPED_TRACE SUCCEED ADD_FAILURE .Times .WillOnce .WillRepeatedly
;; blank: (?<=class\x20)[A-Z][A-Z0-9_]+(?=\x20+(?!final\b)\w)

(function_definition
  declarator: (function_declarator
    declarator: (identifier) @_macro
    parameters: (parameter_list . (parameter_declaration) @owner . (parameter_declaration) @name .))
  (#match? @_macro "^(TYPED_)?TEST(_[FP])?$")) @test
; Any other macro with a body would be taken for a function of its name.
(function_definition
  !type
  declarator: (function_declarator declarator: (identifier) @name)
  (#match? @name "^[A-Z0-9]+_[A-Z0-9_]*$|^TEST$")) @nothing
(function_definition declarator: [
  (function_declarator declarator: [
    (field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name)
  (function_declarator declarator: (template_function name: (_) @name))
  (reference_declarator (function_declarator declarator: (_) @name))
  (pointer_declarator declarator: [
    (function_declarator declarator: [(field_identifier) (qualified_identifier) (operator_name)] @name)
    (_ (function_declarator declarator: [(field_identifier) (qualified_identifier)] @name))])
  (operator_cast) @name]) @function
; A pure virtual function is how C++ writes the method of an interface.
(field_declaration
  declarator: [
    (function_declarator declarator: (field_identifier) @name)
    (_ (function_declarator declarator: (field_identifier) @name))]
  default_value: (number_literal)) @method
(class_specifier name: (_) @name body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @interface
(field_declaration
  (type_qualifier ["const" "constexpr"]) declarator: (field_identifier) @name default_value: (_)) @constant

(namespace_definition name: (_) @namespace)
(type_parameter_declaration (type_identifier) @local)
(variadic_type_parameter_declaration (type_identifier) @local)
(optional_type_parameter_declaration name: (_) @local)

(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @extends)
(new_expression type: [(type_identifier) (qualified_identifier)] @calls)
(new_expression type: (template_type name: (_) @calls))
(qualified_identifier name: [
  (type_identifier)
  (template_type)
  (qualified_identifier name: [(type_identifier) (template_type)])]) @uses
