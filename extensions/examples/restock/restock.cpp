#include <countersign/extension.h>

using namespace countersign::sdk;

class Restock : public QObject, public Extension {
    Q_OBJECT
    Q_PLUGIN_METADATA(IID COUNTERSIGN_EXTENSION_IID FILE "restock.json")
    Q_INTERFACES(countersign::sdk::Extension)

public:
    void registerWith(Server &server, const Json &) override
    {
        server.addTool({.name = "restock_product",
                        .description = "Book a delivery of a product, once a person approves it.",
                        .inputSchema = Json::parse(R"({
                            "type": "object",
                            "properties": {
                                "sku": {"type": "string", "description": "Such as TEA-001"},
                                "quantity": {"type": "integer", "minimum": 1, "maximum": 100000}
                            },
                            "required": ["sku", "quantity"]})"),
                        .handler = restock});
    }

private:
    static Json restock(Call &call, const Json &arguments)
    {
        const Json &sku = arguments["sku"];
        const Json &quantity = arguments["quantity"];
        const Json found =
            call.database().query("SELECT id, name, stock FROM products WHERE sku = ?", {sku});
        if (found["success"] != true)
            throw Error(found.value("error", ""));
        if (found["rows"].empty())
            throw Error("There is no product with the SKU " + sku.dump() + ".");

        const Json &product = found["rows"][0];
        const Details details = {{"Product", product[1]},
                                 {"SKU", sku},
                                 {"In stock now", product[2]},
                                 {"Delivered", quantity}};
        if (!call.requestWriteConfirmation("Book a delivery and raise the product's stock.",
                                           details))
            throw Error(call.whyNotConfirmed());

        Json stock;
        call.database().inTransaction([&](Transaction &transaction) {
            transaction.write("UPDATE products SET stock = stock + ? WHERE id = ?",
                              {quantity, product[0]});
            transaction.write("INSERT INTO stock_movements (product_id, change, reason) VALUES (?, "
                              "?, 'delivery')",
                              {product[0], quantity});
            stock = transaction.query("SELECT stock FROM products WHERE id = ?", {product[0]})
                        .at("rows")
                        .at(0)
                        .at(0);
        });
        return {{"success", true}, {"sku", sku}, {"stock", stock}};
    }
};

#include "restock.moc"
