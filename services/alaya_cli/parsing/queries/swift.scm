;; self: self Self
;; super: super
;; builtin: Any AnyObject Array Bool Character Dictionary Double Float Int Int8 Int16 Int32 Int64
;; builtin: Optional Set String UInt UInt8 UInt16 UInt32 UInt64 Void fatalError max min
;; builtin: precondition print type defer available discardableResult escaping inlinable objc Test
;; builtin: unchecked usableFromInline .append .compactMap .filter .forEach .map
;; helper: expectation fulfillment wait .fulfill .to .toNot

(class_declaration declaration_kind: "extension" name: (_) @name) @scope
(class_declaration declaration_kind: "enum" name: (type_identifier) @name) @type
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (type_identifier) @name) @interface
(typealias_declaration "typealias" . (type_identifier) @name) @type
(function_declaration name: (simple_identifier) @name (#match? @name "^test")) @test.named
(function_declaration name: (simple_identifier) @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @method
(init_declaration "init" @name) @method
(deinit_declaration "deinit" @name) @method
(property_declaration name: (pattern (simple_identifier) @name) (computed_property)) @function
(source_file (property_declaration
  (value_binding_pattern "let") name: (pattern (simple_identifier) @name)) @constant)
(property_declaration
  (modifiers (property_modifier "static"))
  (value_binding_pattern "let")
  name: (pattern (simple_identifier) @name)) @constant
(attribute (user_type) @marker (#eq? @marker "Test"))

(import_declaration (identifier) @imports)
(type_parameter . (type_identifier) @local)

; Only a class has a superclass, which comes first. Protocols tend to be named for what they can do.
(protocol_declaration (inheritance_specifier (user_type) @extends))
(class_declaration
  declaration_kind: "class"
  [(type_identifier) (type_parameters)] . (inheritance_specifier (user_type) @extends)
  (#not-match? @extends "(able|ible|Delegate|DataSource|Protocol)$"))
(inheritance_specifier (user_type) @implements)
; The grammar reads `a[0]` as a call, and `a + b.c()` as a call of `a + b.c`.
(call_expression
  . [
    (simple_identifier) @calls
    (navigation_expression) @calls
    (prefix_expression) @calls
    (additive_expression rhs: (_) @calls)
    (multiplicative_expression rhs: (_) @calls)]
  (call_suffix . [(value_arguments . "(") (lambda_literal)]))
(constructor_expression constructed_type: (user_type) @calls)
(user_type) @uses
